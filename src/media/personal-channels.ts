import { clamp, decibels, quantile } from "../core/numbers.ts";
import { BLOCK_SECONDS, type Block, type ChannelLevels } from "./channel-levels.ts";
import { liveChannels } from "./channel-mix.ts";
import type { Pickup, SoundTrack } from "./source.ts";

// Tells a recorder with a person on each channel from stereo. Such channels take turns to be far the loudest, and
// what they then hold is speech. Where that is not plain, the track stays as it is.

/** A channel, and the blocks in which it leads with speech. */
interface Talker {
  channel: number;
  blocks: readonly Block[];
  /** In dB. */
  loud: number;
}

// In dB.
/**
 * A stereo microphone puts a voice at its side up to about 12 dB ahead, with one waveform in both channels.
 * Microphones that stand apart do not share the waveform, so less of a lead is proof.
 */
const ISOLATION = { least: 13.5, leastIfApart: 9, most: 30 };
/** A block has sound if a channel is within this of its loud moments, and this far above its noise. */
const SOUNDING = { belowLoud: 15, overNoise: 10 };
/** Digital silence counts as this far below a voice. */
const MOST_LEAD = 40;
const MOST_GAIN = 20;

/** Microphones with less coherence stand apart. */
const ONE_DEVICE = 0.5;
const LEAST_SPEECH_SECONDS = 1.5;
/** Of speech, in the median block. Plucked notes keep their timbre, and a band keeps its level. */
const LEAST_RANGE = { timbre: 1.4, level: 10 };
/** People talk one at a time for at least this share of the sound. Instruments and interpreters do not. */
const LEAST_SOLO_SHARE = 0.7;

/** Each channel's place in the mix, if at least two are people's own microphones. */
export function personalMicrophones(track: SoundTrack, levels: ChannelLevels): Pickup[] | undefined {
  const { talkers, sounding } = survey(track, levels);
  const [first, ...others] = talkers;
  if (!first || others.length === 0) return undefined;
  const isolationOf = (own: Talker): number =>
    Math.min(
      ...talkers.map((it) =>
        it === own ? ISOLATION.most : (leadOf(own, it.channel) + leadOf(it, own.channel)) / 2,
      ),
    );
  if (talkers.some((talker) => isolationOf(talker) < leastIsolation(talker))) return undefined;

  const sensitivityOf = (own: Talker): number =>
    (leadOf(own, first.channel) - leadOf(first, own.channel)) / 2;
  const isolation = Math.min(...talkers.map(isolationOf));
  const mostSensitive = Math.max(...talkers.map(sensitivityOf));
  const loudest = Math.max(...talkers.map(({ loud }) => loud));
  const microphones = Array.from({ length: track.channels }, (_, channel): Pickup => {
    const own = talkers.find((talker) => talker.channel === channel);
    // Somebody may yet speak there, so it stays in the mix.
    if (!own) return { gain: 1, sensitivity: 0, isolation };
    const sensitivity = sensitivityOf(own);
    // A loud talker's microphone was turned down on purpose, and would clip.
    const gain = clamp(Math.min(mostSensitive - sensitivity, loudest - own.loud), 0, MOST_GAIN);
    return { gain: 10 ** (gain / 20), sensitivity, isolation: isolationOf(own) };
  });
  const solos = sounding.filter((block) => {
    const [best = 0, next = 0] = microphones
      .map(({ sensitivity }, channel) => levelIn(block, channel) - sensitivity)
      .sort((a, b) => b - a);
    return best - next >= Math.min(isolation / 2, ISOLATION.leastIfApart);
  });
  return solos.length >= LEAST_SOLO_SHARE * sounding.length ? microphones : undefined;
}

/** Whether excerpts show somebody's own microphone, beside a channel in use whose speaker they may have missed. */
export function mayMissSpeaker(track: SoundTrack, levels: ChannelLevels): boolean {
  const { talkers, sounding } = survey(track, levels);
  const unclaimed = liveChannels(track, levels).flatMap((isLive, channel) =>
    isLive && !talkers.some((talker) => talker.channel === channel) ? channel : [],
  );
  return (
    talkers.flatMap(({ blocks }) => blocks).length >= LEAST_SOLO_SHARE * sounding.length &&
    talkers.some((talker) => unclaimed.some((other) => leadOf(talker, other) >= leastIsolation(talker)))
  );
}

/** The blocks that have sound, and the channels that lead in some of them with speech. */
function survey(track: SoundTrack, levels: ChannelLevels): { talkers: Talker[]; sounding: Block[] } {
  const { blocks } = levels;
  const channels = liveChannels(track, levels).flatMap((isLive, channel) => {
    if (!isLive) return [];
    const all = blocks.map((block) => levelIn(block, channel));
    const loud = quantile(all, 1 - LEAST_SPEECH_SECONDS / 2 / BLOCK_SECONDS / all.length);
    const least = Math.max(loud - SOUNDING.belowLoud, quantile(all, 0.02) + SOUNDING.overNoise);
    return { channel, loud, sounds: (block: Block): boolean => levelIn(block, channel) >= least };
  });
  const talkers = channels
    .map(({ channel, loud, sounds }) => ({
      channel,
      loud,
      blocks: blocks.filter((block) => block.lead?.channel === channel && sounds(block)),
    }))
    .filter(speaks);
  return { talkers, sounding: blocks.filter((block) => channels.some(({ sounds }) => sounds(block))) };
}

function speaks(talker: Talker): boolean {
  return (
    talker.blocks.length * BLOCK_SECONDS >= LEAST_SPEECH_SECONDS &&
    medianOf(talker, ({ lead }) => lead?.timbreRange ?? 1) >= LEAST_RANGE.timbre &&
    medianOf(talker, ({ lead }) => lead?.levelRange ?? 0) >= LEAST_RANGE.level
  );
}

function leastIsolation(talker: Talker): number {
  const isApart = medianOf(talker, ({ lead }) => lead?.coherence ?? 1) < ONE_DEVICE;
  return isApart ? ISOLATION.leastIfApart : ISOLATION.least;
}

/** By how many dB somebody's voice is louder in their own channel than in another. */
function leadOf(talker: Talker, other: number): number {
  return medianOf(talker, (block) =>
    Math.min(levelIn(block, talker.channel) - levelIn(block, other), MOST_LEAD),
  );
}

function medianOf({ blocks }: Talker, valueIn: (block: Block) => number): number {
  return quantile(blocks.map(valueIn), 0.5);
}

function levelIn({ power }: Block, channel: number): number {
  return decibels(power[channel] ?? 0);
}
