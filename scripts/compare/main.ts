import { readFileSync, writeFileSync } from "node:fs";
import { program } from "commander";
import { diff } from "./diff.ts";
import { record } from "./record.ts";
import type { Recording } from "./recording.ts";

const FILTER = ["[filter]", "a regular expression for the names of the cases", ""] as const;

function read(path: string): Recording {
  return JSON.parse(readFileSync(path, "utf8"));
}

program
  .name("compare")
  .description("Shows whether two builds reply and render alike. Record both on one machine.");

program
  .command("record")
  .description("Run the cases on a build, and save its replies, frames, sound and text exports.")
  .argument("<launcher>", "the build's bin/reelwright.js")
  .argument("<output>", "a JSON file")
  .argument(...FILTER)
  .action(async (launcher: string, output: string, filter: string) => {
    writeFileSync(output, JSON.stringify(await record(launcher, new RegExp(filter))));
  });

program
  .command("diff")
  .description("List what differs between two recordings, and exit with 1 if anything does.")
  .argument("<before>")
  .argument("<after>")
  .argument(...FILTER)
  .action((before: string, after: string, filter: string) => {
    const { report, same } = diff(read(before), read(after), new RegExp(filter));
    console.log(report);
    process.exitCode = same ? 0 : 1;
  });

await program.parseAsync();
