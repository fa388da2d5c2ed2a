import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { once } from "../../src/core/memo.ts";
import { connect } from "../support/client.ts";
import { CORPUS } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

const server = once(connect);

describe.skipIf(!CORPUS)("real sound", () => {
  test.for([
    ["in opposite phase", "stereo|c0=c0|c1=-1*c0"],
    ["on the fourth of six channels", "6C|c3=c0"],
  ])("speech %s is transcribed", async ([, channels]) => {
    const path = await make("a.wav", "-i", [join(CORPUS, "speech/jfk.flac")], `-af pan=${channels}`);
    const { call } = await server();
    await call("analyze_video", { path, profile: "editing" });
    expect(JSON.stringify(await call("get_transcript", { source: path }))).toMatch(
      /what your country can do/i,
    );
  });

  test("music that moves from side to side is not two people", async () => {
    const sides = "aeval='val(0)*lt(mod(t,6),3)|val(0)*gte(mod(t,6),3)':c=stereo";
    const path = await make("a.wav", "-i", [join(CORPUS, "music/vibe-ace.ogg")], `-t 12 -af ${sides}`);
    expect((await testRuntime().open(path)).sound.mix).toEqual({ kind: "layout" });
  });

  test.for(["music/vibe-ace.ogg", "shots/bbb-720p-5.1.mp4", "shots/tears-of-steel-battle.webm"])(
    "%s plays as its layout says",
    async (file) => {
      expect((await testRuntime().open(join(CORPUS, file))).sound.mix).toEqual({ kind: "layout" });
    },
  );
});
