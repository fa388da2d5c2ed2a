import type { Library } from "../../catalog/library.ts";
import type { Findings } from "../../core/findings.ts";
import { memo } from "../../core/memo.ts";
import { Failure } from "../../core/problem.ts";
import { type Range, type Rate, shownSeconds, toFrames, toSeconds } from "../../core/time.ts";
import { chosenTrack, isStill, type Source, withSoundTrack } from "../../media/source.ts";
import { atRate } from "../../plan/canvas.ts";
import { type Lowered, resourcesOf } from "../../plan/lower.ts";
import type { Asset } from "../../project/assets.ts";
import { Composer } from "../../render/compose/composer.ts";
import { captionOperation, type Span, type StoredTimeline, type Take } from "../../timeline/stored.ts";
import { type Clip, type Material, type Timeline, timelineFrames } from "../../timeline/timeline.ts";
import { assetNamed, openAsset } from "./assets.ts";

/** A timeline that is ready to render, from a plan or from the project. */
export type Programme = Omit<Lowered, "edit">;

/** One call's view of the assets. It translates between stored timelines and the sources that they name. */
export class MediaPool {
  readonly library: Library;
  readonly #sources = new Map<string, Promise<Source>>();
  /** By path: what a batch has brought in, and is to be saved if the batch is committed. */
  readonly #adopted = new Map<string, Asset>();

  constructor(library: Library) {
    this.library = library;
  }

  source(assetId: string): Promise<Source> {
    return memo(this.#sources, assetId, async () =>
      openAsset(this.library, assetNamed(this.library, assetId)),
    );
  }

  /** The id of the asset that a source is, or is about to be. */
  adopt(source: Source): string {
    const { id } = memo(this.#adopted, source.path, () =>
      this.library.shelves.project.assets.assetFor(source),
    );
    memo(this.#sources, id, async () => source);
    return id;
  }

  saveAdopted(): void {
    const { assets } = this.library.shelves.project;
    // Bins and tags may have changed while the batch ran.
    for (const asset of this.#adopted.values())
      assets.save({ ...asset, ...assets.get(asset.id), path: asset.path });
  }

  /** Fails if any asset that was opened has changed since. */
  async confirmUnchanged(): Promise<void> {
    for (const id of this.#sources.keys()) await openAsset(this.library, assetNamed(this.library, id));
  }

  takeOf({ source, range, removed, operations }: Material, asset = this.adopt(source)): Take {
    const span = ({ from, to }: Range): Span => ({
      start: toSeconds(from, source.rate),
      end: toSeconds(to, source.rate),
    });
    return {
      asset,
      audioTrack: chosenTrack(source),
      ...span(range),
      removed: removed.map(span),
      effects: operations.map((spec) => ({ spec })),
    };
  }

  /** A take's material on a canvas of this rate. `id` names it in errors. */
  async material(id: string, take: Take, rate: Rate): Promise<Material> {
    const file = await this.source(take.asset);
    const heard = take.audioTrack === undefined ? file : withSoundTrack(file, take.audioTrack);
    const bare = { id, source: heard, range: { from: 0, to: 1 }, removed: [], operations: [] };
    const { source } = atRate(bare, rate);
    const frames = ({ start, end }: Span): Range => {
      const from = toFrames(start, source.rate);
      return { from, to: Math.max(from + 1, toFrames(end, source.rate)) };
    };
    const range = frames(take);
    if (
      !isStill(source) &&
      toSeconds(range.to - source.frames, source.rate) > 1.5 * toSeconds(1, file.rate)
    ) {
      const limit = shownSeconds(source.frames, source.rate);
      const message = `${id} plays past the end of ${source.path}, which lasts ${limit} s. Delete the clip, or relink ${take.asset} to a longer file.`;
      throw new Failure("segment_end_exceeds_source", message, { value: take.end, limit });
    }
    return {
      ...bare,
      source,
      range,
      removed: take.removed.map(frames),
      operations: take.effects.map(({ spec }) => spec),
      trims: take.effects.map(({ trim }) => trim),
    };
  }

  /** Lowers and composes a stored timeline. Undefined once what stands in the way is in `findings`. */
  async programme(stored: StoredTimeline, findings: Findings): Promise<Programme | undefined> {
    if (timelineFrames(stored) === 0)
      return void findings.refuse("empty_timeline", "The timeline has no clips. Add some with perform_edit.");
    const timeline = await this.#lower(stored, findings);
    if (findings.errors.length > 0) return undefined;
    const composer = new Composer(resourcesOf(this.library), findings);
    const { strip } = await composer.timeline(timeline);
    // Captions are the last of the programme's operations, but an agent knows them by their ids.
    const ids = new Map(
      stored.captions.map(({ id }, index) => [`post_operations[${stored.programme.length + index}]`, id]),
    );
    for (const found of [...findings.errors, ...findings.warnings])
      found.location = ids.get(found.location ?? "") ?? found.location;
    const quality = stored.quality ?? "standard";
    return findings.errors.length > 0 ? undefined : { timeline, strip, composer, quality };
  }

  /** Opens every asset that a timeline uses, and records each that is missing or changed. */
  async check({ tracks, music }: StoredTimeline, findings: Findings): Promise<void> {
    const used = [...tracks.flatMap(({ clips }) => clips.map(({ take }) => take.asset)), music?.asset ?? []];
    const opening = [...new Set(used.flat())].map((id) =>
      findings.attempt({ location: id }, () => this.source(id)),
    );
    await Promise.all(opening);
  }

  async #lower(stored: StoredTimeline, findings: Findings): Promise<Timeline> {
    const { canvas, output, music } = stored;
    const programme = [...stored.programme, ...stored.captions.map(captionOperation)];
    await this.check(stored, findings);
    if (findings.errors.length > 0) return { canvas, tracks: [], programme, output };
    const tracks: { clips: Clip[] }[] = [];
    for (const track of stored.tracks) {
      const clips: Clip[] = [];
      for (const { id, take, fit = output.fit, muted, ...clip } of track.clips) {
        const material = await findings.attempt({ location: id }, () => this.material(id, take, canvas.rate));
        const volume = muted || track.muted ? 0 : clip.volume * track.volume;
        if (material) clips.push({ ...clip, material, fit, volume });
      }
      tracks.push({ clips });
    }
    return {
      canvas,
      tracks,
      programme,
      output,
      music: music && { ...music, source: await this.source(music.asset) },
    };
  }
}
