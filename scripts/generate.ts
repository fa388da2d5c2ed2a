// Writes the JSON Schema and the reference pages. With --pictures, also renders the manual's pictures.
import { writeFile } from "node:fs/promises";
import { shippedFile } from "../src/runtime/shipped.ts";
import { writePictures } from "./pictures.ts";
import { generatedFiles } from "./reference.ts";

for (const [path, text] of Object.entries(generatedFiles())) await writeFile(shippedFile(path), text);
if (process.argv.includes("--pictures")) await writePictures();
