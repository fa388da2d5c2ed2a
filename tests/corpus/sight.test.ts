import { rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { sightKey } from "../../src/analysis/sight/index.ts";
import { dot } from "../../src/core/numbers.ts";
import { unwatched } from "../../src/core/task.ts";
import { embedPicture, embedText, installSightModel } from "../../src/models/sight/index.ts";
import { connect } from "../support/client.ts";
import { CORPUS, MODELS, scratchFolder } from "../support/folders.ts";
import { ffmpeg, make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

/** Wherever the model is installed, analysis tags each shot. A folder of its own spares the other tests that. */
const env = { REELWRIGHT_MODELS: join(MODELS, "sight") };

describe.skipIf(!CORPUS)("the picture model", () => {
  const runtime = testRuntime(env);
  const silent = (name, file, options) => make(name, "-i", [join(CORPUS, file)], "-an", options);
  let [model, server, room, dog] = [];

  beforeAll(async () => {
    model = await installSightModel(runtime, unwatched());
    // The room is empty, except for a woman from 3.5 to 22.5 s of this part (model-labelled).
    room = await silent(
      "room.mp4",
      "speech/people-walk-in-out.mp4",
      "-vf trim=47:72,setpts=PTS-STARTPTS,scale=384:-2",
    );
    dog = await silent("dog.jpg", "awkward/android-vfr-1080p.mp4", "-vf scale=640:-2 -frames:v 1");
    const mirrored = await silent(
      "mirrored.jpg",
      "awkward/android-vfr-1080p.mp4",
      "-ss 1 -vf hflip,scale=640:-2 -frames:v 1",
    );
    server = await connect({ env });
    await server.call("analyze_video", { path: room, profile: "editing" });
    for (const path of [dog, mirrored]) await server.call("analyze_video", { path });
  }, 1_200_000);

  test("agrees with the Transformers library", async () => {
    // From Transformers 5.27 in float32, for the same pixels.
    const expected = {
      "A white dog lying on the floor": 0.1578,
      "ein weißer Hund": 0.1013,
      一只狗: 0.1002,
      "a red car, 2 doors": -0.0307,
    };
    const frame = "-vf scale=224:224 -frames:v 1 -f rawvideo -pix_fmt rgb24 -";
    const pixels = await ffmpeg("-i", [join(CORPUS, "awkward/android-vfr-1080p.mp4")], frame);
    const { vector } = await embedPicture(runtime, model, pixels, unwatched());
    for (const [text, similarity] of Object.entries(expected))
      expect(dot(vector, await embedText(runtime, model, text, unwatched()))).toBeCloseTo(similarity, 2);
  });

  test("tags the shots of a full analysis, and knows a mirrored one again", async () => {
    const [first, second, third] = (await server.call("build_catalog")).scenes;
    expect(first).toMatchObject({ id: "room#0", shot_type: null });
    expect(second).toMatchObject({ shot_type: "medium", tags: expect.arrayContaining(["dog"]) });
    expect(second).not.toHaveProperty("duplicate_of");
    expect(third.duplicate_of).toBe("dog#0");
  });

  test("finds a range inside a long shot, and a photo", async () => {
    const { matches, searched } = await server.call("search_footage", {
      query: "a woman with long blonde hair",
    });
    expect(searched).toEqual({ files: 3, speech: 0, captions: 0, pictures: 3 });
    expect(matches[0]).toMatchObject({ kind: "seen", scene_id: "room#0", source: room });
    expect(Math.abs(matches[0].start - 3.5)).toBeLessThan(1.5);
    expect(Math.abs(matches[0].end - 22.5)).toBeLessThan(1.5);
    const photos = (await server.call("search_footage", { query: "the dog" })).matches;
    expect(photos.map(({ scene_id, start, end }) => [scene_id, start, end]).sort()).toEqual([
      ["dog#0", 0, 3],
      ["mirrored#0", 0, 3],
    ]);
    // She is seen from head to shins, which lies between the two.
    expect((await server.call("build_catalog")).scenes[0].shot_type).toMatch(/^(wide|medium)$/);
  });

  test.each(["a giraffe", "a plate of spaghetti", "the beach"])("does not find %s", async (query) => {
    expect((await server.call("search_footage", { query })).matches).toEqual([]);
  });

  test("its results are saved with an analysis, so another home looks at no frame", async () => {
    const path = join(scratchFolder(), "room.json");
    await server.call("export_analysis", { source: room, output_path: path });
    const other = await connect({ env });
    await other.call("import_analysis", { path });
    const cached = testRuntime({ REELWRIGHT_HOME: other.home });
    expect(cached.cache.get(sightKey(await cached.open(room))).looks.length).toBeGreaterThan(1);
    const query = { query: "a woman with long blonde hair", limit: 1 };
    expect((await other.call("search_footage", query)).matches).toEqual(
      (await server.call("search_footage", query)).matches,
    );
  });

  test("finds a thing that fills little of the frame", async () => {
    // A guitar is one of five small drawings around a head (model-labelled).
    const options = "-ss 62 -frames:v 1";
    const path = await silent("drawings.png", "speech/cc-narration-3min.mp4", options);
    await server.call("analyze_video", { path });
    const { matches } = await server.call("search_footage", { query: "a guitar" });
    expect(matches.map(({ source }) => source)).toEqual([path]);
  });

  test("a file that has gone is reported, and the others still match", async () => {
    rmSync(dog);
    const { matches, warnings } = await server.call("search_footage", { query: "the dog" });
    expect(matches.map(({ scene_id }) => scene_id)).toEqual(["mirrored#0"]);
    expect(warnings).toMatchObject([{ code: "source_unreadable", value: dog }]);
  });
});
