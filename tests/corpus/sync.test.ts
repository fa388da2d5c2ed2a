import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { record, voiceIn } from "../../bench/conversation.ts";
import { findUsualFace } from "../../src/analysis/usual-face.ts";
import { unwatched } from "../../src/core/task.ts";
import { FACE_MODEL } from "../../src/models/faces/index.ts";
import { codesOf, connect } from "../support/client.ts";
import { CORPUS, scratchFolder } from "../support/folders.ts";
import { H264, make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { folderWith } from "./supplied-model.ts";

const recordings = join(CORPUS ?? "", "../recordings");
const models = folderWith(FACE_MODEL);

describe.skipIf(!models || !existsSync(recordings))("sync groups of real recordings", () => {
  const env = { REELWRIGHT_MODELS: models };

  it("lines up a meeting through a second room's echo and noise, and refuses another meeting", async () => {
    const { call } = await connect({ env });
    const [meeting, other] = ["tst00", "trn03"].map((name) => join(recordings, `meetings/${name}.flac`));
    const said = [{ speaker: 0, start: 0, samples: await voiceIn(meeting) }];
    const device = { start: 4.3217, end: 29, hears: [0], reverb: 6, noise: 0, sampleRate: 44_100 };
    const far = await record(join(scratchFolder(), "far.m4a"), said, device);
    const { members } = await call("sync_media", { sources: [meeting, far] });
    expect(members[1].offset).toBeCloseTo(4.3217, 3);
    expect(codesOf(await call("sync_media", { sources: [meeting, other] }))).toEqual(["no_shared_sound"]);
  });

  it("centres each half of a split on a face that sits to one side", async () => {
    const { call, render } = await connect({ env });
    const seated = async (name, x) => ({
      path: await make(
        "seated.mov",
        "-i",
        [join(recordings, `faces/${name}.mpg`)],
        `-vf setsar=1,pad=640:288:${x} ${H264}`,
      ),
      speaker: name,
      offset: 0,
    });
    const { group } = await call("sync_media", {
      sources: [await seated("lrwp9a", 0), await seated("bbaf2n", 280)],
    });
    const { output_path } = await render({ segments: [{ source: group, end: 0.4, layout: "split" }] });
    const runtime = testRuntime(env);
    for (const x of [0, 320]) {
      const half = await make("half.mov", "-i", [output_path], `-vf crop=320:288:${x}:0 ${H264}`);
      expect((await findUsualFace(runtime, await runtime.open(half), unwatched())).x).toBeCloseTo(0.5, 1);
    }
  });
});
