import { type ChannelLevels, sampleLevels, wholeLevels } from "./channel-levels.ts";
import { chooseMix, hasSound } from "./channel-mix.ts";
import type { Opened } from "./inputs.ts";
import { hasLayout } from "./pcm.ts";
import { mayMissSpeaker, personalMicrophones } from "./personal-channels.ts";
import { type ChannelMix, type Media, notesWith, type SoundTrack } from "./source.ts";

/** A pair's `stream` is its left stream's index plus this, which is the most streams that FFmpeg opens. */
const PAIR_OFFSET = 1000;
const SURROUND_CHANNELS = 6;

/** Listens to a probed file, to decide how each track's channels are mixed and which track is the default. */
export async function chooseSound(
  source: Opened,
  signal: AbortSignal,
): Promise<Pick<Media, "sound" | "soundTracks" | "notes">> {
  const { sound: declared, soundTracks: own, notes } = source;
  if (!declared || (own.length === 1 && declared.channels === 1))
    return { sound: declared, soundTracks: own, notes };

  const pairs = pairsIn(source);
  const unpaired = own.filter(({ stream }) => !pairs.some(({ streams }) => streams.includes(stream)));
  const heard: Heard[] = [];
  for (const track of [...unpaired, ...pairs]) heard.push(await listen(source, track, signal));

  const soundTracks = [...own, ...pairs].map((track) => {
    const itself = heard.find((other) => other.track.stream === track.stream);
    if (itself) return itself.track;
    const pair = heard.find((other) => other.track.streams.includes(track.stream));
    return {
      ...track,
      silent: Boolean(pair && isSilent(pair.levels, pair.track.streams.indexOf(track.stream))),
    };
  });
  // A camera records every pair, whichever inputs have microphones.
  const heardPairs = heard.slice(unpaired.length);
  const livePair =
    heardPairs.find(({ levels }) => hasSound(levels, 0) || hasSound(levels, 1)) ?? heardPairs[0];
  const sound =
    livePair && pairs[0]?.streams[0] === declared.stream
      ? livePair.track
      : (soundTracks[own.indexOf(declared)] ?? declared);
  return { sound, soundTracks, notes: notesWith({ notes, soundTracks }, sound) };
}

interface Heard {
  track: SoundTrack;
  levels: ChannelLevels;
}

async function listen(source: Opened, track: SoundTrack, signal: AbortSignal): Promise<Heard> {
  const hasOneSignal = track.channels === 1 || track.layout.startsWith("ambisonic");
  let levels = await sampleLevels(source, track, signal);
  if (!levels.whole && !hasOneSignal && needsWhole(track, levels)) {
    levels = await wholeLevels(source, track, signal);
  }
  const silent = Array.from({ length: track.channels }).every((_, channel) => isSilent(levels, channel));
  return { track: { ...track, silent, mix: hasOneSignal ? track.mix : mixOf(track, levels) }, levels };
}

/** Inverting a part that was in phase would cancel it, and a guest may say nothing in the excerpts. */
function needsWhole(track: SoundTrack, excerpts: ChannelLevels): boolean {
  const mix = mixOf(track, excerpts);
  return mix.kind === "invert right" || (!isSurround(track, mix) && mayMissSpeaker(track, excerpts));
}

function mixOf(track: SoundTrack, levels: ChannelLevels): ChannelMix {
  const plain = chooseMix(track, levels);
  const microphones = isSurround(track, plain) ? undefined : personalMicrophones(track, levels);
  return microphones ? { kind: "personal", microphones, plain } : plain;
}

/** A film's dialogue has a channel to itself too. A recorder's file may bear such a layout, but has a voice on its LFE. */
function isSurround(track: SoundTrack, { kind }: ChannelMix): boolean {
  return track.channels >= SURROUND_CHANNELS && hasLayout(track) && kind === "layout";
}

function isSilent(levels: ChannelLevels, channel: number): boolean {
  return levels.whole && !hasSound(levels, channel);
}

/** Broadcast and camera formats store each channel as a mono track of its own, left before right. */
function pairsIn({ container, soundTracks }: Media): SoundTrack[] {
  const pairs: SoundTrack[] = [];
  soundTracks.forEach((left, index) => {
    const right = soundTracks[index + 1];
    if (!right || pairs.at(-1)?.streams[1] === left.stream || !arePair(container, left, right)) return;
    pairs.push({
      ...left,
      stream: left.stream + PAIR_OFFSET,
      streams: [left.stream, right.stream],
      channels: 2,
      layout: "stereo",
      title: null,
    });
  });
  return pairs;
}

function arePair(container: string, left: SoundTrack, right: SoundTrack): boolean {
  if (left.channels !== 1 || right.channels !== 1) return false;
  if (/\bFL\b/.test(left.layout) && /\bFR\b/.test(right.layout)) return true;
  // Compressed tracks, and those in other languages, are alternatives to each other.
  const areAlike = left.codec === right.codec && left.language === right.language;
  return (container === "mxf" || container === "mov") && areAlike && left.codec.startsWith("pcm_");
}
