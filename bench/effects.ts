// Each operation's example on 1080p, beside a plain re-encode and videopython:
//   npx tsx bench/effects.ts VIDEO PYTHON [--seconds 10] [--runs 1] [--only shake,glitch]
// The video should show a face and have speech, or the operations that need them have nothing to do.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import sharp from "sharp";
import { OPERATIONS } from "../src/operations/registry.ts";
import {
  ffmpeg,
  median,
  rounded,
  skip,
  timed,
  useFastSpeech,
  videopython,
  withFolder,
  withServer,
  X264,
} from "./harness.ts";

/** Of the footage's size, which videopython requires of a full-frame image. */
const LOGO = '<svg width="1920" height="1080"><circle cx="960" cy="540" r="500" fill="crimson"/></svg>';
const TO_1080P = "scale=1920:1080:force_original_aspect_ratio=increase,crop=1920:1080,setsar=1,fps=30";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "10" },
    runs: { type: "string", default: "1" },
    only: { type: "string" },
  },
});
const [video, python] = positionals;
if (!video || !python) throw new Error("Name a video and a Python that has videopython.");
const runs = Number(values.runs);

useFastSpeech();
await withFolder(async (folder) => {
  const [source = "", output_path = "", logo = ""] = ["source.mp4", "out.mp4", "logo.png"].map((name) =>
    join(folder, name),
  );
  await ffmpeg(
    "-stream_loop -1 -i",
    [resolve(video)],
    `-t ${values.seconds} -vf ${TO_1080P} ${X264} -g 30 -pix_fmt yuv420p -colorspace bt709`,
    [source],
  );
  await sharp(Buffer.from(LOGO)).toFile(logo);
  const { words } = await withServer(({ call }) =>
    call<{ words: unknown[] }>("get_transcript", { source, words: true }),
  );
  const plain = await median(3, () => timed(() => ffmpeg("-i", [source], X264, [output_path])));
  console.log(`A plain re-encode takes ${plain.toFixed(2)} s.`);

  const rows: Record<string, object> = {};
  for (const { name, example } of OPERATIONS.filter(
    ({ name }) => values.only?.split(",").includes(name) ?? true,
  )) {
    const operation = example.source ? { ...example, source: logo } : example;
    const plan = { segments: [{ source, start: 0, end: Number(values.seconds), operations: [operation] }] };
    const ours = (): Promise<number> =>
      withServer(async ({ call }) => {
        // As in videopython, the transcript is at hand before the clock starts.
        await call("validate_edit", { plan });
        return timed(() => call("run_edit", { plan, output_path, overwrite: true }));
      });
    const seconds = await median(runs, ours).catch(skip(name));
    const theirs = await median(runs, () => videopython(python, { plan, words, output_path })).catch(
      skip(`${name} in videopython`),
    );
    rows[name] = rounded({
      "ours s": seconds,
      "videopython s": theirs,
      "× plain": seconds && seconds / plain,
      "× faster": seconds && theirs && theirs / seconds,
    });
  }
  console.table(rows);
});
