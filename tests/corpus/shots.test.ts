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

  const PRESENTER = "speech/presenter-offcentre-720p.ts";
  const shotsOf = async (files, graph) => {
    const inputs = files.flatMap((file) => ["-i", join(CORPUS, file)]);
    const path = await make(
      "edit.mp4",
      inputs,
      `-an -filter_complex ${graph} -pix_fmt yuv420p -preset veryfast`,
    );
    return findShots(runtime, await runtime.open(path), unwatched());
  };

  test.each(["slideleft", "smoothup", "circleopen"])(
    "a %s between two shots is one boundary",
    async (shape) => {
      const take = "trim=start_frame=50:end_frame=100,setpts=N/25/TB,fps=25,scale=480:270,setsar=1";
      const graph = `[0:v]${take}[a];[1:v]${take}[b];[a][b]xfade=${shape}:duration=0.8:offset=1`;
      const shots = await shotsOf([PRESENTER, "awkward/fragmented.mp4"], graph);
      expect(shots).toHaveLength(2);
      expect(Math.abs(shots[1].from - 35)).toBeLessThanOrEqual(4);
    },
  );

  test("a presenter's jump cuts are found", async () => {
    const shots = await shotsOf(
      [PRESENTER],
      "select='gte(n,40)*lt(mod(n-40,97),67)',setpts=N/FRAME_RATE/TB,scale=640:360",
    );
    expect(shots.map(({ from }) => from)).toEqual([0, 67, 134]);
  });

  test("footage that is shaken by 45 px is flagged", async () => {
    const shaken = "trim=3:6,setpts=PTS-STARTPTS,crop=1180:620:50+45*sin(t*9):50+45*cos(t*13),scale=590:310";
    expect((await shotsOf(["shots/bbb-720p-5.1.mp4"], shaken)).map(({ flaws }) => flaws)).toEqual([
      ["shaky"],
    ]);
  });
});
