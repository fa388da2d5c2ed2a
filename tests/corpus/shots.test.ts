import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { labelsOf, tally } from "../../bench/shots-truth.ts";
import { nearDuplicates } from "../../src/analysis/quality.ts";
import { findShots } from "../../src/analysis/shots/index.ts";
import { unwatched } from "../../src/core/task.ts";
import { CORPUS } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

describe.skipIf(!CORPUS)("shots in real footage", () => {
  const runtime = testRuntime();

  test.each([
    "shots/bikes.mp4",
    "shots/bbb-trailer.mp4",
    "shots/bbb-720p-5.1.mp4",
    "shots/tears-of-steel-battle.webm",
    "speech/talking-head-vertical-hevc.mp4",
    "speech/face-moving-closeup.mp4",
    "awkward/screen-recording-vfr.mp4",
    "awkward/h264-444.mp4",
    "awkward/odd-height-720x405.mpg",
    "awkward/vp9-10bit.webm",
  ])("%s has its labelled transitions and no others", async (file) => {
    const path = join(CORPUS, file);
    const shots = await findShots(runtime, await runtime.open(path), unwatched());
    const truth = labelsOf(path);
    const counted = tally(
      truth,
      shots.slice(1).map(({ from }) => from),
    );
    expect(counted).toMatchObject({
      cutsFound: truth.cuts.length,
      blendsFound: truth.blends.length,
      false: [],
    });
  });

  test.each(["scale=360:-2,pad=360:640:-1:-1", "crop=152:272,pad=484:272:-1:-1"])(
    "bikes.mp4 between the black bars of %s has its six shots, and no duplicates",
    async (bars) => {
      const path = await make(
        "bars.mp4",
        "-i",
        [join(CORPUS, "shots/bikes.mp4")],
        `-vf ${bars} -preset veryfast`,
      );
      const shots = await findShots(runtime, await runtime.open(path), unwatched());
      expect(shots.map(({ from }) => from)).toEqual([0, ...labelsOf("bikes.mp4").cuts]);
      expect(nearDuplicates(shots.map(({ signature }) => signature))).toEqual(shots.map(() => null));
    },
  );
});
