import { parse } from "node:path";
import { type FileToSync, type Synced, syncFiles } from "../analysis/sync/index.ts";
import { digest } from "../core/digest.ts";
import { Failure } from "../core/problem.ts";
import { asOneMicrophone, chosenTrack, hasPersonalChannels, isStill, type Source } from "../media/source.ts";
import { fileOf } from "./assets.ts";
import type { ProjectContext } from "./context.ts";
import { asSpelt, groupSource, type StoredGroup } from "./groups.ts";
import type { Project } from "./project.ts";

export interface MemberRequest {
  path: string;
  speaker?: string | undefined;
  speakers?: readonly string[] | undefined;
  offset?: number | undefined;
}

/** Nothing in it could be read as a path or a scene id. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N} _-]{0,79}$/u;
/** A member that moves by less stays where an edit has it. */
const SAME_PLACE_SECONDS = 0.02;

/**
 * Lines up files, and saves them as a group, in place of any with that name. `played` are the assets on the
 * timeline, whose clocks must stay as they are.
 */
export async function syncGroup(
  context: ProjectContext,
  requests: readonly MemberRequest[],
  typedName: string | undefined,
  played: () => ReadonlySet<string>,
): Promise<{ name: string; synced: Synced }> {
  const { project, media, runtime, task } = context;
  const asked = typedName === undefined ? undefined : checkedName(typedName, project);
  const synced = await syncFiles(runtime, await filesOf(requests, context), task);
  await media.confirmUnchanged();
  const members = synced.members.map(({ file, by: _, confidence: __, ...member }) => ({
    ...member,
    file: { asset: media.adopt(file), track: chosenTrack(file) },
  }));
  // Whom a camera shows changes no sound, so putting that right keeps the transcript.
  const content = [
    synced.members.map(({ file, offset, drift, start, end, microphone }) => [
      file.fingerprint,
      file.sound?.stream,
      offset,
      drift,
      start,
      end,
      microphone,
      ...(hasPersonalChannels(file) ? [file.sound?.mix] : []),
    ]),
    synced.turns,
  ];
  return project.atomically(() => {
    const name = asked ?? freeName(synced, members, project);
    const group = { name, fingerprint: digest([name, content]), members, turns: synced.turns };
    const old = project.groups.get(name);
    if (old && played().has(name) && !keepsClock(old, group)) {
      const message = `The timeline plays "${name}", and this would move its clock. Give the new group another name.`;
      throw new Failure("group_in_use", message, { field: "name", value: name });
    }
    media.saveAdopted();
    saveGroup(project, group, groupSource(group, synced));
    return { name, synced };
  });
}

function saveGroup({ groups, assets, shots }: Project, group: StoredGroup, source: Source): void {
  groups.save(group);
  const old = assets.get(group.name);
  // The group that this replaces is gone, so no label may stay behind to name it.
  const known = old && old.fingerprint !== source.fingerprint ? assets.save({ ...old, label: null }) : old;
  assets.save({ ...(known ?? assets.assetFor(source)), ...fileOf(source), id: group.name, imported: true });
  // Its cameras cut where an edit says, so it is one shot.
  const whole = { from: 0, to: source.frames, keyframe: source.frames >> 1, flaws: [], signature: "" };
  shots.save(source.fingerprint, source.rate, [whole]);
}

function checkedName(typed: string, { assets, groups }: Project): string {
  const name = typed.trim().normalize("NFC");
  const refuse = (cause: string): Failure =>
    new Failure("invalid_name", `"${typed}" cannot name a group. ${cause}`, { field: "name", value: typed });
  if (!NAME.test(name))
    throw refuse('Use up to 80 letters, digits, spaces, hyphens and underscores, such as "episode-12".');
  const holder = assets.get(name);
  if (holder && !groups.has(name)) throw refuse(`It already stands for ${holder.path}.`);
  return name;
}

/** Made from the first file's name. The same files get the same name again. */
function freeName(
  { members: [first] }: Synced,
  members: StoredGroup["members"],
  { groups }: Project,
): string {
  const stem = parse(first?.file.path ?? "")
    .name.normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-");
  const filesOf = (all: StoredGroup["members"]): string => all.map(({ file }) => file.asset).join();
  for (let copy = 1; ; copy++) {
    const name = `${stem.slice(0, 60)}-sync${copy > 1 ? `-${copy}` : ""}`;
    const known = groups.get(name);
    if (!known || filesOf(known.members) === filesOf(members)) return name;
  }
}

function keepsClock(old: StoredGroup, { members }: StoredGroup): boolean {
  const endOf = (all: StoredGroup["members"]): number => Math.max(...all.map(({ end }) => end));
  const stays = old.members.some(({ file, start }) =>
    members.some((now) => now.file.asset === file.asset && Math.abs(now.start - start) < SAME_PLACE_SECONDS),
  );
  return stays && endOf(members) > endOf(old.members) - SAME_PLACE_SECONDS;
}

async function filesOf(requests: readonly MemberRequest[], { media }: ProjectContext): Promise<FileToSync[]> {
  const files = await Promise.all(
    requests.map(async (request) => asStated(await media.openAsItIs(request.path), request)),
  );
  for (const [index, { file }] of files.entries()) {
    const fault = faultOf(
      file,
      files.slice(0, index).map((earlier) => earlier.file),
    );
    if (fault)
      throw new Failure("invalid_arguments", `${file.path} ${fault}`, { field: "sources", value: file.path });
  }
  const named = files
    .flatMap(({ speaker, channelSpeakers }) => [speaker, ...channelSpeakers])
    .map((speaker) => ({ speaker }));
  const spelt = (name: string | null): string | null => name && asSpelt(name, named);
  return files.map((wanted) => ({
    ...wanted,
    speaker: spelt(wanted.speaker),
    channelSpeakers: wanted.channelSpeakers.map(spelt),
  }));
}

function asStated(file: Source, { speaker: typed, speakers = [], offset }: MemberRequest): FileToSync {
  const [speaker = null, ...channelSpeakers] = [typed, ...speakers].map((name) => name?.trim() || null);
  const channels = hasPersonalChannels(file) ? (file.sound?.channels ?? 0) : 0;
  if (speakers.length > channels) {
    const cause =
      channels > 0
        ? `has only ${channels} channels`
        : "is not heard to have a person on each channel, so it is one microphone";
    const message = `${file.path} ${cause}. Leave out ${channels > 0 ? "the further " : ""}speakers.`;
    throw new Failure("invalid_arguments", message, { field: "speakers", value: file.path, limit: channels });
  }
  // A recorder that is said to be one person's is taken at that word.
  const isOnePersons = speaker !== null && !file.picture && speakers.length === 0;
  return { file: isOnePersons ? asOneMicrophone(file) : file, speaker, channelSpeakers, stated: offset };
}

function faultOf(file: Source, earlier: readonly Source[]): string | undefined {
  if (file.group) return "is a group already. Name its files.";
  if (isStill(file)) return "is a photo. Name videos and sound files.";
  const twin = earlier.find(({ fingerprint }) => fingerprint === file.fingerprint);
  return twin && `is the same recording as ${twin.path}. Name it once.`;
}
