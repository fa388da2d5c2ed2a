import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import { divide, inOrder, type Task, together } from "../../core/task.ts";
import { type Interval, type Range, toSeconds } from "../../core/time.ts";
import { readTimecode } from "../../core/timecode.ts";
import { type Group, groupTime, type Member } from "../../media/group.ts";
import type { Source } from "../../media/source.ts";
import { readHeaders } from "../../media/streams.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { fileLevels, STEPS_PER_SECOND } from "./levels.ts";
import { chooseMicrophones, gainOf } from "./microphones.ts";
import { type PlacedFile, placeAll, type SyncFile } from "./place.ts";
import { listenTo } from "./recording.ts";
import { findSpeakers } from "./speakers.ts";

/** A file to line up, with what the user has said of it. */
export type FileToSync = Pick<SyncFile, "file" | "speaker" | "channelSpeakers" | "stated">;

/** A group whose members say how they were placed. */
export interface Synced extends Group {
  readonly members: readonly (Member & Pick<PlacedFile, "by" | "confidence">)[];
}

/** Lines up files, chooses their microphones, and finds who speaks when. */
export function syncFiles(runtime: Runtime, files: readonly FileToSync[], task: Task): Promise<Synced> {
  return runtime.cache.withScratch(async (folder) => {
    const part = divide(task, [...files.map(({ file }) => file.duration), files[0]?.file.duration ?? 0]);
    const scratch: FileHandle[] = [];
    const entryOf = async (wanted: FileToSync, index: number, signal: AbortSignal): Promise<SyncFile> => {
      const { file } = wanted;
      const samples = await open(join(folder, `${index}.pcm`), "w+");
      scratch.push(samples);
      const recording = file.sound
        ? await listenTo(file, file.sound, samples, { ...part(index), signal })
        : undefined;
      return { ...wanted, start: 0, end: file.duration, timecode: await timecodeOf(file, signal), recording };
    };
    try {
      const entries = await together(
        task.signal,
        files.map((wanted, index) => (signal) => runtime.light(signal, () => entryOf(wanted, index, signal))),
      );
      part(files.length).report(0, "Lining up");
      return await groupOf(await placeAll(entries, task), task);
    } finally {
      await Promise.all(scratch.map((samples) => samples.close()));
    }
  });
}

/** In seconds after midnight. Field recorders write it in a Broadcast Wave header, as a count of samples. */
async function timecodeOf(
  { path, timecode, rate, picture, sound }: Source,
  signal: AbortSignal,
): Promise<number | undefined> {
  if (picture || !sound) return timecode ? toSeconds(readTimecode(timecode, rate).frame, rate) : undefined;
  const samples = Number((await readHeaders(path, signal)).format.tags.time_reference);
  return samples > 0 ? samples / sound.sampleRate : undefined;
}

async function groupOf(placed: readonly PlacedFile[], task: Task): Promise<Synced> {
  const steps =
    Math.ceil(Math.max(...placed.map((entry) => groupTime(entry, entry.end))) * STEPS_PER_SECOND) + 1;
  const measured = await inOrder(
    placed,
    task,
    (entry) => entry.recording && fileLevels(entry, entry.recording, steps),
  );
  const heard = measured.filter((levels) => levels !== undefined);
  const microphones = chooseMicrophones(heard);
  const { turns, owners } = findSpeakers(heard, microphones);
  const members = placed.map((entry, index) => {
    const { file, offset, drift, by, confidence } = entry;
    const [start, end] = [Math.max(0, groupTime(entry, entry.start)), groupTime(entry, entry.end)];
    const levels = measured[index];
    const chosen = microphones.find((microphone) => microphone.levels === levels);
    const inSeconds = ({ from, to }: Range): Interval => ({
      start: from === levels?.from ? start : from / STEPS_PER_SECOND,
      end: to === levels?.to ? end : to / STEPS_PER_SECOND,
    });
    const microphone = chosen && {
      plays: chosen.plays.map(inSeconds),
      gain: gainOf(chosen, microphones),
      sensitivity: chosen.sensitivity,
      isolation: chosen.isolation,
    };
    const speaker = entry.speaker ?? (levels && owners.get(levels)) ?? null;
    const channelSpeakers =
      levels?.channels.map((channel) => channel.speaker ?? owners.get(channel) ?? null) ?? [];
    const whose = { speaker, ...(channelSpeakers.length > 0 && { channelSpeakers }) };
    return { file, offset, drift, start, end, ...whose, microphone: microphone ?? null, by, confidence };
  });
  return { members, turns };
}
