import { basename, parse } from "node:path";
import { z } from "zod";
import { LAYOUTS } from "../compose/group/layouts.ts";
import type { Findings } from "../core/findings.ts";
import { Failure, type Problem, problem } from "../core/problem.ts";
import { type Interval, shownSeconds, toRange, without } from "../core/time.ts";
import { camerasOf, followsSpeakers, type Group, type Member } from "../media/group.ts";
import { NOMINAL_RATE, type Source } from "../media/source.ts";
import type { MediaPool } from "../project/media-pool.ts";
import { type Content, type FilmedPicture, filmedPicture } from "./edit.ts";

/** What a plan's segments and the timeline's clips share for choosing who is shown. */
export const cameraFields = {
  camera: z
    .string()
    .min(1)
    .optional()
    .describe("For a sync group: auto (default) cuts to whoever speaks. Or one member's path or speaker."),
  layout: z
    .enum(LAYOUTS)
    .optional()
    .describe("For a sync group or a two-shot: split and inset show two people, and fill the frame."),
};

type CameraSettings = z.output<z.ZodObject<typeof cameraFields>>;

const AUTO = "auto";
const MOST_GAPS_NAMED = 5;

/** The content with whichever of `camera` and `layout` is given. */
export async function withCamera(
  content: Content,
  { camera, layout }: CameraSettings,
  media: MediaPool,
  findings: Findings,
  location: string,
): Promise<Content> {
  if (camera === undefined && layout === undefined) return content;
  const old = filmedPicture(content);
  const source = old && (await media.openAsset(old.asset));
  const isAuto = camera?.trim().toLowerCase() === AUTO;
  const group = source?.group;
  if (!(old && group) && camera !== undefined && !isAuto) {
    const message =
      "camera needs a sync group with cameras. Make one with sync_media, and name it as the source.";
    throw new Failure("unknown_camera", message, { field: "camera" });
  }
  if (!old || !source) {
    if (!layout || layout === "single") return content;
    throw new Failure("unknown_camera", "layout needs a source with a picture.", { field: "layout" });
  }
  const picture = {
    asset: old.asset,
    camera:
      camera === undefined ? old.camera : isAuto ? undefined : group && cameraNamed(camera, group, media),
    layout: layout === undefined ? old.layout : layout === "single" ? undefined : layout,
  };
  const chosen = camera === undefined ? [] : chosenCameras(picture, source, media);
  const off = chosen.length > 0 ? gapsIn(content, chosen) : undefined;
  if (off)
    findings.warn("camera_not_running", `${camera} is not running ${off}, so another camera is shown.`, {
      location,
      field: "camera",
    });
  return { ...content, picture };
}

/** By its speaker, its file's name, its path or its asset's id. */
function cameraNamed(typed: string, group: Group, media: MediaPool): FilmedPicture["camera"] {
  const cameras = camerasOf(group);
  const is = (name: string | null): boolean =>
    name?.toLowerCase() === typed.trim().normalize("NFC").toLowerCase();
  const speaker = cameras.find((camera) => is(camera.speaker))?.speaker;
  if (speaker) return { speaker };
  const files = [...new Set(cameras.map(({ file }) => file))];
  const named = files.filter((file) =>
    [basename(file.path), parse(file.path).name, media.adopt(file)].some(is),
  );
  const file = named.length === 1 ? named[0] : files.find(({ path }) => path === media.locate(typed));
  if (file) return { asset: media.adopt(file) };
  const known = [
    ...new Set([...cameras.flatMap((camera) => camera.speaker ?? []), ...files.map(({ path }) => path)]),
  ];
  throw new Failure("unknown_camera", `The group has no camera "${typed}". Use auto, ${known.join(", ")}.`, {
    field: "camera",
    value: typed,
    detail: known,
  });
}

/** The members that a picture stays on. None if its cameras are switched. */
export function chosenCameras({ camera }: FilmedPicture, { group }: Source, media: MediaPool): Member[] {
  if (!camera || !group) return [];
  return camerasOf(group).filter(({ speaker, file }) =>
    "speaker" in camera ? speaker === camera.speaker : file.path === media.asset(camera.asset).path,
  );
}

/** A content's `camera` and `layout`, as they would be given. */
export function cameraSettingsOf(content: Content, media: MediaPool): CameraSettings {
  const { camera, layout } = filmedPicture(content) ?? {};
  return {
    camera: camera && ("speaker" in camera ? camera.speaker : media.asset(camera.asset).path),
    layout,
  };
}

/** What an agent should know of a new group's picture. */
export function cameraWarnings(group: Group): Problem[] {
  const cameras = camerasOf(group);
  if (cameras.length === 0) return [];
  const warnings: Problem[] = [];
  const dark = gapsIn({ start: 0, end: Math.max(...group.members.map(({ end }) => end)) }, cameras);
  if (dark)
    warnings.push(
      problem(
        "camera_not_running",
        `No camera runs ${dark}, so the picture is black. Leave that out, or cover it.`,
      ),
    );
  const hasChoice = cameras.some((a) => cameras.some((b) => a !== b && a.start < b.end && b.start < a.end));
  if (hasChoice && !followsSpeakers(group)) {
    const cause =
      group.turns.length > 0
        ? "No camera is known to show a speaker. Sync again with the same {path, speaker} on each person's camera and microphone, or {path, speakers} on a file with a person on each channel"
        : "The levels do not say who speaks. Analyse the group, and give its speakers the cameras' names with correct_transcript";
    warnings.push(problem("cameras_not_switched", `${cause}, or the picture stays on one camera.`));
  }
  return warnings;
}

/** In words, the parts of a time in which none of some cameras runs. Undefined if there are none. */
function gapsIn(time: Interval, cameras: readonly Member[]): string | undefined {
  const rate = cameras[0]?.file.rate ?? NOMINAL_RATE;
  const gaps = without(
    toRange(time, rate),
    cameras.map((camera) => toRange(camera, rate)),
  );
  const seconds = (frame: number): number => shownSeconds(frame, rate);
  const named = gaps
    .slice(0, MOST_GAPS_NAMED)
    .map(({ from, to }) => `from ${seconds(from)} to ${seconds(to)} s`);
  return named.join(" and ") || undefined;
}
