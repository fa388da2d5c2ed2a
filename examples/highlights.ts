// Joins the opening of every good shot in a file or a folder, with crossfades.
// Run it with: npx tsx highlights.ts FOOTAGE OUTPUT
import { analyzeVideo, type CallOptions, type EditPlan, runEdit, wholeCatalog } from "reelwright";

const [footage = ".", output = "highlights.mp4"] = process.argv.slice(2);

const watched: CallOptions = {
  signal: AbortSignal.timeout(3_600_000),
  onProgress: ({ fraction, activity = "" }) => console.error(`${Math.round(fraction * 100)}% ${activity}`),
};

await analyzeVideo({ path: footage, profile: "editing" }, watched);
const { scenes } = await wholeCatalog();

const plan: EditPlan = {
  segments: scenes
    .filter((scene) => scene.duration >= 1 && !scene.flaws && !scene.duplicate_of)
    .map((scene, index) => ({
      scene_id: scene.id,
      duration: Math.min(scene.duration, 3),
      transition_in: index > 0 ? { type: "fade", duration: 0.4 } : undefined,
    })),
  post_operations: [{ op: "fade", mode: "out", duration: 0.5 }],
};

const result = await runEdit({ plan, output_path: output }, watched);
if (!result.output) throw new Error(result.errors.map((error) => error.message).join("\n"));
console.log(`Wrote ${result.output_path}: ${result.output.duration} s`);
