import { z } from "zod";
import { place } from "../compose/place.ts";
import type { Canvas, Fade } from "../compose/placement.ts";
import { conform } from "../compose/retime.ts";
import { type Placed, sequence } from "../compose/sequence.ts";
import { summed, withGain } from "../compose/sound/sound.ts";
import type { Strip } from "../compose/strip.ts";
import { secondsOf } from "../compose/strip.ts";
import type { Findings } from "../core/findings.ts";
import { once } from "../core/memo.ts";
import { roundTo, sum } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { fpsOf, lengthOf, toFrames, toRange, toSamples, toSeconds } from "../core/time.ts";
import type { Source } from "../media/source.ts";
import { fraction, time, volume } from "../operations/fields.ts";
import { duckingGain } from "../operations/speech/ducking.ts";
import { spokenWords } from "../operations/speech/spoken-words.ts";
import type { ProjectContext } from "../project/context.ts";
import { type Composer, reportSteps } from "./composer.ts";
import type { Clip, Edit } from "./edit.ts";
import { openSources } from "./footage.ts";
import { labelled, volumeOf } from "./placed.ts";
import { paceOf } from "./trim.ts";

/** What a plan's `music_bed` and `set_music` share. */
export const bedFields = {
  start: time.default(0).describe("Seconds into the music."),
  loop: z.boolean().default(true).describe("Repeat it to the end."),
  fade_in: time.default(0).describe("Seconds."),
  fade_out: time.default(0).describe("Seconds."),
  duck: fraction.optional().describe("The share of its level that it gives up under speech, such as 0.7."),
  duck_attack: time.default(0.2).describe("Seconds to go down before speech."),
  duck_release: time.default(0.5).describe("Seconds to come back."),
  sync_cuts: z.boolean().default(false).describe("Move each cut onto the nearest beat."),
};

export const bedVolume = volume
  .optional()
  .describe("A multiplier. Default: 0.25, or 1 where the music is the main sound.");

type Bed = z.output<z.ZodObject<typeof bedFields>> & { volume: number | undefined };

/** The volume of music that lies under other sound. */
const UNDER_SOUND = 0.25;
/** With ducking, music is the main sound unless speech fills more of the programme than this. */
const MOST_SPEECH = 1 / 3;

/** The clip that plays a file under the whole programme. */
export function bedClip(asset: string, source: Source, bed: Bed, { rate }: Canvas): Clip {
  const { start, loop, duck = 0 } = bed;
  const end = toSeconds(source.frames, source.rate);
  if (start >= end) {
    const limit = roundTo(end, 3);
    const message = `start (${start}) is at or past the music's end, ${limit} s. Start earlier.`;
    throw new Failure("segment_range", message, { field: "start", value: start, limit });
  }
  const fade = (seconds: number): Fade | undefined =>
    seconds > 0 ? { frames: seconds * fpsOf(rate), curve: "linear" } : undefined;
  const sound = { asset, role: "music", loop } as const;
  return {
    id: "music",
    content: { sound, start, end, removed: [], effects: [] },
    start: 0,
    frames: Math.max(1, lengthOf(toRange({ start, end }, rate))),
    openEnded: true,
    volume: bed.volume,
    fadeIn: fade(bed.fade_in),
    fadeOut: fade(bed.fade_out),
    ducking: { amount: duck, attack: bed.duck_attack, release: bed.duck_release },
  };
}

/** Mixes the music track under a programme, whose effects therefore neither cut nor fade it. */
export async function withMusic(
  programme: Strip,
  edit: Edit,
  composer: Composer,
  findings: Findings,
): Promise<Strip> {
  const { music, canvas, output } = edit;
  if (music.clips.length === 0) return programme;
  const { context } = composer;
  const end = secondsOf(programme) * fpsOf(canvas.rate);
  const placed: Placed[] = [];
  for (const stored of music.clips.filter(({ start }) => start < end)) {
    const isOpen = stored.openEnded && stored === music.clips.at(-1);
    const clip = isOpen ? await playingOn(stored, end, composer, canvas) : stored;
    const composed = await composer.compose(clip.content, canvas);
    reportSteps(clip.id, composed, findings);
    // Its fade ends where it is last heard, which need not be at the end of a frame.
    const frames = Math.min(clip.frames, end - clip.start);
    const placement = {
      ...clip,
      frames,
      fit: output.fit,
      volume: await musicVolume(clip, edit, programme, context),
    };
    const strip = labelled(place(placement, composed, canvas, false), clip);
    const ducked = clip.ducking?.amount ? await duckingGain(programme, clip.ducking, context) : undefined;
    const first = toSamples(clip.start, canvas.rate);
    placed.push({
      ...clip,
      strip: ducked ? { ...strip, sound: withGain(strip.sound, (sample) => ducked(first + sample)) } : strip,
      // Where the programme or the file starts or ends, there is no cut to smooth.
      ...(clip.start === 0 && { soundLead: 1 }),
      ...(isOpen && { soundLag: 1 }),
    });
  }
  const track = sequence(placed, { ...canvas, transparent: true }, Math.ceil(end));
  const heard = once(() => conform(track, programme.rate, programme.frames).heard());
  return {
    ...programme,
    sound: summed(programme.sound, track.sound),
    heard: () => [...programme.heard(), ...heard()],
  };
}

/** An open-ended clip, with the length that it has in a programme of `end` frames. It may have a fraction. */
async function playingOn(clip: Clip, end: number, composer: Composer, canvas: Canvas): Promise<Clip> {
  const { content } = clip;
  const { sound } = await openSources(content, composer.context.media);
  const pace = paceOf(content);
  const needed = content.start + toSeconds(end - clip.start + (clip.offset ?? 0), canvas.rate) * pace;
  const last = content.sound?.loop ? needed : Math.min(needed, sound?.duration ?? content.end);
  const first = toSeconds(toFrames(content.start, canvas.rate), canvas.rate);
  const frames = ((last - first) / pace) * fpsOf(canvas.rate) - (clip.offset ?? 0);
  return { ...clip, content: { ...content, end: last }, frames };
}

/** The multiplier at which a clip on the music track plays under a programme. */
export async function musicVolume(
  clip: Clip,
  { music }: Edit,
  programme: Strip,
  context: ProjectContext,
): Promise<number> {
  const others = programme.heard().filter((passage) => !music.clips.some(({ id }) => id === passage.clip));
  const isUnder =
    clip.volume === undefined && !(await isMainSound(clip, { ...programme, heard: () => others }, context));
  return volumeOf(clip, music, isUnder ? UNDER_SOUND : 1);
}

/** Music is the main sound where there is no other, or where it ducks under speech and there is little. */
async function isMainSound({ ducking }: Clip, programme: Strip, context: ProjectContext): Promise<boolean> {
  if (programme.heard().every(({ muted, role }) => muted || role === "effect")) return true;
  if (!ducking?.amount) return false;
  const words = await spokenWords(programme, context);
  return sum(words.map(({ start, end }) => end - start)) < MOST_SPEECH * secondsOf(programme);
}
