import { fingerprintOf, openSource } from "../analysis/open-source.ts";
import type { Shot } from "../analysis/shots/index.ts";
import { findUsualFace } from "../analysis/usual-face.ts";
import type { Point } from "../core/geometry.ts";
import { groupBy, memo, once } from "../core/memo.ts";
import { Failure, type Problem } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { followsSpeakers } from "../media/group.ts";
import { asOneMicrophone, type Source, withSoundTrack } from "../media/source.ts";
import { type Analysed, type Asset, isMissing, NEVER_SEEN } from "./assets.ts";
import { groupSource, namesGroup, type StoredGroup, turnsIn } from "./groups.ts";
import type { Input } from "./inputs.ts";
import type { Project } from "./project.ts";
import type { Session } from "./session.ts";
import { soundKeyOf } from "./transcripts.ts";

const MOST_FILES_NAMED = 20;

/** The files of one call. Each is opened and checked once, however often and by whatever name it is asked for. */
export class MediaPool {
  /** Every file that the call reads. */
  readonly paths = new Set<string>();
  readonly workingSet: () => Analysed[] = once(() => this.#project.workingSet.assets());
  readonly #session: Session;
  readonly #project: Project;
  readonly #task: Task;
  readonly #dependOn: (input: Input) => void;
  readonly #located = new Map<string, string>();
  readonly #files = new Map<string, Promise<Source>>();
  readonly #named = new Map<string, Promise<Source>>();
  readonly #labels = new Map<string, Analysed | undefined>();
  readonly #analysed = new Map<string, Promise<Source>>();
  readonly #records = new Map<string, Asset | undefined>();
  readonly #assets = new Map<string, Promise<Source>>();
  readonly #shots = new Map<string, Shot[]>();
  readonly #faces = new Map<string, Promise<Point | null>>();
  /** By path: the assets that an edit has come to name, which are saved only if that edit is. */
  readonly #adopted = new Map<string, Asset>();
  /** By path: each file as it is heard, with the track in use. */
  readonly #inUse = new Map<string, Source>();

  constructor(session: Session, project: Project, task: Task, dependOn: (input: Input) => void) {
    this.#session = session;
    this.#project = project;
    this.#task = task;
    this.#dependOn = dependOn;
  }

  /** The absolute path of a file that the call reads. */
  locate(typed: string): string {
    return memo(this.#located, typed, () => {
      const path = this.#session.resolve(typed, this.#project);
      this.paths.add(path);
      this.#dependOn({ kind: "file", path });
      return path;
    });
  }

  /** Like `locate`, for what may also be a sync group, whose name stands in place of a path. */
  locateSource(typed: string): string {
    const name = typed.trim().normalize("NFC");
    return namesGroup(name) && this.#project.groups.has(name) ? name : this.locate(typed);
  }

  /** Any file, analysed or not. One in the working set must still be what was analysed. */
  open(typed: string): Promise<Source> {
    return memo(this.#named, typed, async () => {
      const path = this.locateSource(typed);
      const analysed = this.workingSet().find((asset) => asset.path === path);
      return analysed && !namesGroup(path) ? this.openAnalysed(analysed) : this.openAsItIs(path);
    });
  }

  /** A file as it is now, whatever it held before, on the sound track that was chosen for it. */
  async openAsItIs(typed: string): Promise<Source> {
    const source = await this.sourceAt(this.locateSource(typed));
    const choices = this.#project.assets.at(source.path);
    const chosen = choices.find(
      (asset) => asset.fingerprint === source.fingerprint && asset.audioTrack !== null,
    );
    this.#dependOn({ kind: "track choice", path: source.path });
    return this.onTrack(source, chosen?.audioTrack ?? undefined);
  }

  /**
   * The asset that a label names. An agent that has since analysed another file with the same stem probably means
   * that one, so the label of the older names nothing until it is in the working set again.
   */
  labelled(label: string): Analysed | undefined {
    return memo(this.#labels, label, () => {
      const { assets } = this.#project;
      const asset = assets.labelled(label);
      if (!asset || this.workingSet().some(({ fingerprint }) => fingerprint === asset.fingerprint))
        return asset;
      const namesake = assets.laterNamesake(asset);
      if (namesake?.path === asset.path) throw changedSinceAnalysis(asset.path);
      return namesake ? undefined : asset;
    });
  }

  /** The content that was analysed: where it was, or under another name that the project knows. */
  openAnalysed(asset: Analysed): Promise<Source> {
    return memo(this.#analysed, asset.label, async () => {
      const copies = [asset, ...this.#project.assets.withContent(asset.fingerprint)];
      this.#dependOn({ kind: "track choice", path: asset.path });
      let failure: unknown;
      for (const path of new Set(copies.map((copy) => copy.path))) {
        try {
          const source = await this.sourceAt(this.locateSource(path));
          if (source.fingerprint !== asset.fingerprint) throw changedSinceAnalysis(path);
          return this.onTrack(source, asset.audioTrack ?? undefined);
        } catch (error) {
          failure ??= error;
        }
      }
      throw failure;
    });
  }

  /** An asset's file, which must still hold what was imported. */
  openAsset(id: string): Promise<Source> {
    return memo(this.#assets, id, async () => {
      const { path, fingerprint } = this.asset(id);
      this.#dependOn({ kind: "asset", id });
      const facts = { field: "asset_id", value: id, detail: { path } };
      if (isMissing(this.locateSource(path))) {
        const message = `${id} is missing: there is no file ${path}. Relink it with organize_assets.`;
        throw new Failure("source_missing", message, facts);
      }
      const source = await this.openAsItIs(path);
      if (source.fingerprint === fingerprint || fingerprint === NEVER_SEEN) return source;
      const message = `${path} has changed since it was imported as ${id}. Relink it with organize_assets: to the original, or to this file with allow_different.`;
      throw new Failure("source_changed", message, facts);
    });
  }

  /** The same file on another of its sound tracks, if one is given. */
  onTrack(source: Source, track: number | undefined): Source {
    const heard = track === undefined ? source : withSoundTrack(source, track);
    this.#inUse.set(source.path, heard);
    return heard;
  }

  asset(id: string): Asset {
    const asset = memo(this.#records, id, () => this.#project.assets.get(id));
    if (asset) return asset;
    const message = `The project has no asset "${id}". Import the file with organize_assets, or find its id with inspect_project.`;
    throw new Failure("unknown_asset", message, { field: "asset_id", value: id });
  }

  /** The id of the asset that a source is, or will be after `saveAdopted`. */
  adopt(source: Source): string {
    const asset = memo(this.#adopted, source.path, () => this.#project.assets.assetFor(source));
    const { id } = asset;
    this.#records.set(id, asset);
    memo(this.#assets, id, () => this.openAsItIs(source.path));
    return id;
  }

  /** The id of a file that a loaded timeline names and that is not here. It is saved like those of `adopt`. */
  adoptOffline(asset: Asset): string {
    this.#adopted.set(asset.id, asset);
    this.#records.set(asset.id, asset);
    return asset.id;
  }

  saveAdopted(): void {
    const { assets } = this.#project;
    for (const { id, path, kind, duration, ...asset } of this.#adopted.values()) {
      // Its bin, tags and label may have changed since it was adopted.
      assets.save({ ...asset, ...assets.get(id), id, path, kind, duration, imported: true });
    }
  }

  /** A source's shots. Empty if it has not been analysed. */
  shotsOf(source: Source): Shot[] {
    return memo(this.#shots, source.fingerprint, () => this.#project.shots.of(source));
  }

  /** Where a camera's person usually is. Null if it shows nobody, or the face model cannot be had. */
  faceIn(source: Source): Promise<Point | null> {
    return memo(this.#faces, source.fingerprint, () =>
      findUsualFace(this.#session.runtime, source, this.#task).catch((error: unknown) => {
        if (error instanceof Failure) return null;
        throw error;
      }),
    );
  }

  /** What is left out of the files that were opened, with one warning for each kind. */
  notes(): Problem[] {
    const notes = [...this.#inUse.values()].flatMap(({ path, notes }) =>
      notes.map((note) => ({ path, note })),
    );
    return [...groupBy(notes, ({ note }) => note.code).values()].flatMap(([first, ...others]) => {
      if (!first || others.length === 0) return first?.note ?? [];
      const message = `${first.note.message} The like holds for ${others.length} more, which detail names.`;
      return { ...first.note, message, detail: others.slice(0, MOST_FILES_NAMED).map(({ path }) => path) };
    });
  }

  /** Fails if any file has changed since this call opened it. */
  async confirmUnchanged(): Promise<void> {
    for (const opened of await Promise.allSettled(this.#files.values())) {
      if (opened.status === "fulfilled") await this.confirm(opened.value);
    }
  }

  async confirm({ path, fingerprint }: Source): Promise<void> {
    if ((await this.fingerprintAt(path)) !== fingerprint) throw changedSinceAnalysis(path);
  }

  /** Of what is at a located path now. */
  async fingerprintAt(path: string): Promise<string> {
    return this.#groupAt(path)?.fingerprint ?? fingerprintOf(this.#session.runtime, path, this.#task);
  }

  /** What is at a located path, on its default sound track. */
  sourceAt(path: string): Promise<Source> {
    return memo(this.#files, path, async () => {
      const group = this.#groupAt(path);
      if (group) return this.#openGroup(group);
      const source = await openSource(this.#session.runtime, path, this.#task);
      for (const linked of source.linkedFiles) this.locate(linked);
      return source;
    });
  }

  #groupAt(path: string): StoredGroup | undefined {
    return namesGroup(path) ? this.#project.groups.get(path) : undefined;
  }

  async #openGroup(stored: StoredGroup): Promise<Source> {
    this.#dependOn({ kind: "group", name: stored.name });
    const members = stored.members.map(async ({ file: { asset, track }, ...member }) => {
      const file = this.onTrack(await this.openAsset(asset), track);
      // It plays as it did when its place in the mix was measured.
      return { ...member, file: member.channelSpeakers ? file : asOneMicrophone(file) };
    });
    const group = { members: await Promise.all(members), turns: stored.turns };
    const source = groupSource(stored, group);
    const transcript = source.picture && !followsSpeakers(group) && this.#project.transcripts.current(source);
    if (!transcript) return source;
    this.#dependOn({ kind: "transcript", ...soundKeyOf(source) });
    return { ...source, group: { ...group, transcribedTurns: turnsIn(transcript, group) } };
  }
}

export function changedSinceAnalysis(path: string): Failure {
  const message = `${path} has changed since it was analysed. Call analyze_video again, and use its new scene ids.`;
  return new Failure("source_changed", message, { value: path });
}
