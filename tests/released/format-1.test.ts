import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { differences } from "../../scripts/compare/differences.ts";
import { FIXTURES } from "../../scripts/compare/format-1/place.ts";
import { PROJECTS } from "../../scripts/compare/format-1/projects.ts";
import { visit, visitAnalysis } from "../../scripts/compare/format-1/visit.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";

const LAUNCHER = join(ROOT, "bin/reelwright.js");

// Room for another FFmpeg's encoders. A wrong frame number moves a cell by 255, and half the volume is 6 dB.
const COLOUR_LEVELS = 10;
const DECIBELS = 1;
const INAUDIBLE_DB = -45;

/** A sped-up clip on a canvas of another rate now shows the source's own frames, as the changelog says. */
const RETIMED_FRAMES = { "tracks: redo 4": [32] };

function wrongFrames(expected, actual) {
  return expected.flatMap((grid, frame) => {
    const shown = Buffer.from(actual[frame], "hex");
    const gap = Math.max(...Buffer.from(grid, "hex").map((level, index) => Math.abs(level - shown[index])));
    return gap <= COLOUR_LEVELS ? [] : { frame, gap };
  });
}

function wrongBlocks(expected, actual) {
  return expected.flatMap((level, block) => {
    const gap = Math.max(actual[block], INAUDIBLE_DB) - Math.max(level, INAUDIBLE_DB);
    return Math.abs(gap) <= DECIBELS ? [] : { block, level, gap };
  });
}

/** One test for each step that the released build took with a fixture. */
function matchesRelease(name, visiting) {
  const released = JSON.parse(readFileSync(join(FIXTURES, `${name}.expected.json`), "utf8"));
  let steps = {};
  beforeAll(async () => {
    steps = await visiting(scratchFolder());
  });

  test.each(Object.keys(released))("%s", (step) => {
    const [expected, actual] = [released[step], steps[step]];
    expect(differences(expected.replies, actual.replies).filter(({ kind }) => kind !== "added")).toEqual([]);
    if (!expected.render) return;
    expect(actual.render.frames).toHaveLength(expected.render.frames.length);
    expect(wrongFrames(expected.render.frames, actual.render.frames).map(({ frame }) => frame)).toEqual(
      RETIMED_FRAMES[`${name}: ${step}`] ?? [],
    );
    expect(actual.render.levels).toHaveLength(expected.render.levels.length);
    expect(wrongBlocks(expected.render.levels, actual.render.levels)).toEqual([]);
  });
}

describe.concurrent.each(Object.keys(PROJECTS))("the format 1 project %s", (name) => {
  matchesRelease(name, (folder) => visit(LAUNCHER, name, PROJECTS[name], folder));
});

describe.concurrent("a format 1 saved analysis", () => {
  matchesRelease("analysis", (folder) => visitAnalysis(LAUNCHER, folder));
});
