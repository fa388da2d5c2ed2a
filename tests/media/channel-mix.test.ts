import fc from "fast-check";
import { expect, test } from "vitest";
import { BLOCK_SECONDS } from "../../src/media/channel-levels.ts";
import { chooseMix } from "../../src/media/channel-mix.ts";

const SEEDED = { seed: 12, numRuns: 200 };
const STEREO = { channels: 2, layout: "stereo" };

const power = fc.integer({ min: -30, max: -6 }).map((decibels) => 10 ** (decibels / 10));
const stereoBlock = (level, correlation) => ({
  power: [level, level],
  slopePower: [0, 0],
  product: level * correlation,
});

test("exactly the sound that is in opposite phase is inverted", () => {
  const turn = fc.record({
    correlation: fc.constantFrom(-1, 1),
    level: power,
    blocks: fc.integer({ min: 8, max: 20 }),
    pause: fc.nat(6),
  });
  const property = fc.property(fc.array(turn, { minLength: 1, maxLength: 6 }), (turns) => {
    const blocks = turns.flatMap(({ correlation, level, blocks, pause }) => [
      ...Array(blocks).fill(stereoBlock(level, correlation)),
      ...Array(pause).fill(stereoBlock(1e-9, 1)),
    ]);
    const { stretches = [] } = chooseMix(STEREO, { blocks, whole: true });
    const isInverted = (time) => stretches.some(({ start, end }) => start <= time && time < end);
    const wrong = blocks.filter(
      ({ power, product }, index) => power[0] > 1e-9 && isInverted(index * BLOCK_SECONDS) !== product < 0,
    );
    expect(wrong).toEqual([]);
  });
  fc.assert(property, SEEDED);
});

test("excerpts never drop a channel of a file that has no layout", () => {
  const channel = fc.record({ level: fc.oneof(fc.constant(0), power), hertz: fc.constantFrom(50, 500) });
  const property = fc.property(fc.array(channel, { minLength: 3, maxLength: 8 }), (channels) => {
    const block = {
      power: channels.map(({ level }) => level),
      slopePower: channels.map(({ level, hertz }) => level * hertz ** 2),
      product: 0,
    };
    const mix = chooseMix(
      { channels: channels.length, layout: "unknown" },
      { blocks: [block], whole: false },
    );
    expect(["centre", "layout with LFE"]).toContain(mix.kind);
  });
  fc.assert(property, SEEDED);
});
