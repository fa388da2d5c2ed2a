// Writes the JSON Schema and the reference pages. With --pictures, also renders each operation's example.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { runEdit } from "../src/api/edit.ts";
import { Session } from "../src/api/session.ts";
import { runFfmpeg } from "../src/media/run.ts";
import { shippedFile } from "../src/media/shipped.ts";
import { OPERATIONS } from "../src/operations/registry.ts";
import type { OperationSpec } from "../src/timeline/timeline.ts";
import { generatedFiles } from "./reference.ts";

const LOGO = `<svg width="960" height="540"><circle cx="480" cy="270" r="240" fill="#ff3d57"/>
  <path d="M410 150L620 270L410 390Z" fill="#fff"/></svg>`;
/** Where on the result the three frames are taken. */
const MOMENTS = [0.05, 0.45, 0.95];
const signal = new AbortController().signal;

async function writePicture(
  session: Session,
  folder: string,
  name: string,
  operations: OperationSpec[],
): Promise<void> {
  const plan = { segments: [{ source: join(folder, "clip.mkv"), operations }] };
  const { output_path, output, errors } = await runEdit(session, {
    plan,
    output_path: join(folder, `${name}.mp4`),
  });
  if (!output_path || !output) throw new Error(`${name}: ${errors[0]?.message}`);
  const chosen = MOMENTS.map((share) => `eq(n,${Math.floor(share * output.frames)})`).join("+");
  const fitted = "scale=224:126:force_original_aspect_ratio=decrease,pad=228:126:-1:-1:white";
  const graph = `[0:v]select='${chosen}',format=rgb24,${fitted},tile=3x1[frames];
    [0:a]showwavespic=s=684x32:colors=#4da3ff:scale=sqrt,format=rgb24[sound];[frames][sound]vstack`;
  const picture = shippedFile(`docs/images/operations/${name}.jpg`);
  await mkdir(dirname(picture), { recursive: true });
  await runFfmpeg(["-i", output_path, "-filter_complex", graph, "-frames:v", "1", "-q:v", "5", picture], {
    signal,
  });
}

async function writePictures(session: Session, folder: string): Promise<void> {
  const logo = join(folder, "logo.png");
  await sharp(Buffer.from(LOGO)).toFile(logo);
  const inputs = [
    "-ss",
    "4",
    "-t",
    "3.4",
    "-i",
    shippedFile("fixtures/sample.mp4"),
    "-i",
    shippedFile("fixtures/speech-hesitant.opus"),
  ];
  const slowed = "-map 0:v -map 1:a -vf setpts=2*PTS,fps=30 -t 6.5 -crf 12 -colorspace bt709".split(" ");
  await runFfmpeg([...inputs, ...slowed, join(folder, "clip.mkv")], { signal });
  await writePicture(session, folder, "none", []);
  for (const { name, example } of OPERATIONS)
    await writePicture(session, folder, name, [example.source ? { ...example, source: logo } : example]);
}

for (const [path, text] of Object.entries(generatedFiles())) await writeFile(shippedFile(path), text);
if (process.argv.includes("--pictures")) {
  const session = new Session();
  await session.workshop.cache.withScratch((folder) => writePictures(session, folder));
}
