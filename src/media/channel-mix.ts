import { sum } from "../core/numbers.ts";
import type { Interval } from "../core/time.ts";
import { BLOCK_SECONDS, type Block, type ChannelLevels } from "./channel-levels.ts";
import { hasLayout } from "./pcm.ts";
import type { PlainMix, SoundTrack } from "./source.ts";

// Levels may come from excerpts, so no mix that is chosen here leaves out a channel for being silent in them.

const powerRatio = (decibels: number): number => 10 ** (decibels / 10);

const SILENT_POWER = powerRatio(-70);
/** A channel whose loudest block is this far under another channel's holds only hiss or crosstalk. */
export const UNUSED_CHANNEL = powerRatio(-30);
/** A low-frequency channel ends at 120 Hz. */
const HIGHEST_BASS_HERTZ = 160;

/** Blocks that are this far under the loudest, or have one side this far under the other, show no phase. */
const PHASELESS = { block: powerRatio(-40), side: powerRatio(-20) };
const CORRELATION = { opposed: -0.85, aligned: 0.3 };
/** Spaced microphones catch a held note in opposite phase now and then. A wiring fault lasts. */
const LEAST_OPPOSED = { share: 0.05, seconds: 1 };
/** Each takes room on FFmpeg's command line. */
const MOST_STRETCHES = 300;

export function hasSound({ blocks }: ChannelLevels, channel: number): boolean {
  return peakPower(blocks, channel) > SILENT_POWER;
}

/** For each channel, whether it is in use. */
export function liveChannels({ channels }: SoundTrack, { blocks }: ChannelLevels): boolean[] {
  const peaks = Array.from({ length: channels }, (_, channel) => peakPower(blocks, channel));
  return peaks.map((peak) => peak > Math.max(SILENT_POWER, Math.max(...peaks) * UNUSED_CHANNEL));
}

/** For a track of several channels. Stretches to invert have their true times only if `levels` is whole. */
export function chooseMix(track: SoundTrack, levels: ChannelLevels): PlainMix {
  const live = liveChannels(track, levels);
  const count = live.filter(Boolean).length;
  const microphones: PlainMix = { kind: "centre", gain: 1 / Math.sqrt(count || track.channels) };
  const [left, right, centre] = live;
  if (count === 1 && (left || right)) return microphones;
  if (track.channels === 2) {
    const stretches = opposedStretches(levels.blocks);
    return stretches.length > 0 ? { kind: "invert right", stretches } : { kind: "layout" };
  }

  const lfe = lfeChannel(track);
  const misusesLfe = lfe !== undefined && live[lfe] && !isBass(levels.blocks, lfe);
  if (hasLayout(track)) return { kind: misusesLfe ? "layout with LFE" : "layout" };
  // With no layout, six or eight channels are surround only if they are used as surround is.
  if (lfe === undefined || misusesLfe || left !== right || !(left || centre)) return microphones;
  return { kind: levels.whole ? "layout" : "layout with LFE" };
}

/** Where its layout, or the one that FFmpeg would guess, has the low-frequency channel. */
function lfeChannel(track: SoundTrack): number | undefined {
  if (!hasLayout(track)) return track.channels === 6 || track.channels === 8 ? 3 : undefined;
  if (track.layout === "2.1" || track.layout === "6.1(front)") return 2;
  return /^\d\.1/.test(track.layout) ? 3 : undefined;
}

function peakPower(blocks: readonly Block[], channel: number): number {
  return blocks.reduce((peak, { power }) => Math.max(peak, power[channel] ?? 0), 0);
}

/** Whether the root mean square of its frequencies is low. */
function isBass(blocks: readonly Block[], channel: number): boolean {
  const slopes = sum(blocks.map(({ slopePower }) => slopePower[channel] ?? 0));
  return slopes < HIGHEST_BASS_HERTZ ** 2 * sum(blocks.map(({ power }) => power[channel] ?? 0));
}

/** Where the two channels are in opposite phase, up to the nearest sound on either side that is in phase. */
function opposedStretches(blocks: readonly Block[]): Interval[] {
  const floor = Math.max(SILENT_POWER, peakPower(blocks, 0) * PHASELESS.block);
  const correlations = blocks.map(({ power: [left = 0, right = 0], product }) => {
    const [weak, strong] = [Math.min(left, right), Math.max(left, right)];
    return strong > floor && weak > strong * PHASELESS.side ? product / Math.sqrt(left * right) : Number.NaN;
  });
  const audible = correlations.filter((correlation) => !Number.isNaN(correlation)).length;

  const runs = [{ from: 0, to: 0, opposed: 0, balance: 0 }];
  correlations.forEach((correlation, index) => {
    const run = runs.at(-1);
    if (!run || correlation > CORRELATION.aligned) {
      runs.push({ from: index + 1, to: index + 1, opposed: 0, balance: 0 });
      return;
    }
    run.to = index + 1;
    if (correlation < CORRELATION.opposed) run.opposed++;
    // Positive if most of the run's power is in opposite phase.
    run.balance += (correlation < CORRELATION.opposed ? 1 : -1) * sum(blocks[index]?.power ?? []);
  });
  const shortest = Math.max(1, Math.min(LEAST_OPPOSED.seconds / BLOCK_SECONDS, audible / 2));
  const faulty = runs.filter(({ opposed, balance }) => opposed >= shortest && balance > 0);
  if (sum(faulty.map(({ opposed }) => opposed)) < audible * LEAST_OPPOSED.share) return [];
  return faulty
    .sort((a, b) => b.opposed - a.opposed)
    .slice(0, MOST_STRETCHES)
    .sort((a, b) => a.from - b.from)
    .map(({ from, to }) => ({ start: from * BLOCK_SECONDS, end: to * BLOCK_SECONDS }));
}
