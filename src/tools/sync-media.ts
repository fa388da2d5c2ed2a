import { z } from "zod";
import type { Synced } from "../analysis/sync/index.ts";
import { roundTo } from "../core/numbers.ts";
import type { Problem } from "../core/problem.ts";
import { cameraWarnings } from "../edit/cameras.ts";
import { assetsOf, clipsOf } from "../edit/edit.ts";
import { storedEdit } from "../edit/stored.ts";
import { fileTime, heardSeconds } from "../media/group.ts";
import { filePath, signedTime } from "../operations/fields.ts";
import { syncGroup } from "../project/sync.ts";
import { defineTool, type RequestOf } from "./shared/tool.ts";

export interface SyncResult {
  /** It serves as a source and as an asset id. */
  group: string;
  duration: number;
  members: {
    source: string;
    /** When it starts on the group's clock. */
    offset: number;
    duration: number;
    /** Positive if its clock is faster than the first source's. */
    drift_ppm: number;
    confidence: number;
    by: Synced["members"][number]["by"];
    speaker: string | null;
    /** For a file with a person on each channel: whose each is. */
    speakers?: readonly (string | null)[];
    /** For how long its sound is played. */
    heard_seconds: number;
    /** For a later part of a file that was paused: where in the file it starts. */
    source_start?: number;
  }[];
  warnings: Problem[];
}

/** Every pair of files may have to be compared. */
const MOST_MEMBERS = 32;

const member = z.strictObject({
  path: filePath,
  speaker: z.string().max(100).optional(),
  speakers: z.array(z.string().max(100)).optional(),
  offset: signedTime.optional(),
});

/** Lines up the cameras and recorders of one event, and saves them as a group that is cut as one source. */
export const syncMedia = defineTool({
  name: "sync_media",
  title: "Sync cameras and recorders",
  description:
    "Lines up cameras and recorders by sound or timecode. The group's name is a source: it plays the best microphones " +
    "and cuts to who speaks. Give each close-up and microphone its speaker (speakers: by channel), a wide shot none.",
  group: "footage",
  effect: "adds",
  job: {},
  input: {
    sources: z
      .array(z.union([filePath, member]))
      .min(2)
      .max(MOST_MEMBERS),
    name: z.string().optional(),
  },
  async run({ sources, name: asked }, context): Promise<SyncResult> {
    const requests = sources.map((source) => (typeof source === "string" ? { path: source } : source));
    const played = (): Set<string> =>
      new Set(clipsOf(storedEdit(context.project).edit).flatMap(({ clip }) => assetsOf(clip.content)));
    const { name, synced } = await syncGroup(context, requests, asked, played);
    return {
      group: name,
      duration: roundTo(Math.max(...synced.members.map(({ end }) => end)), 3),
      members: synced.members.map(memberEntry),
      warnings: cameraWarnings(synced),
    };
  },
});

export type SyncRequest = RequestOf<typeof syncMedia>;

function memberEntry(member: Synced["members"][number]): SyncResult["members"][number] {
  const { file, start, end, drift, confidence, by, speaker, channelSpeakers } = member;
  const skipped = roundTo(fileTime(member, start), 3);
  return {
    source: file.path,
    offset: roundTo(start, 4),
    duration: roundTo(end - start, 3),
    drift_ppm: roundTo(drift * 1e6, 1),
    confidence: roundTo(confidence, 2),
    by,
    speaker,
    ...(channelSpeakers && { speakers: channelSpeakers }),
    heard_seconds: roundTo(heardSeconds(member), 1),
    ...(skipped > 0 && { source_start: skipped }),
  };
}
