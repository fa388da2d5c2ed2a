import type { Library } from "../../catalog/library.ts";
import { findScene, unknownScenes } from "../../catalog/scenes.ts";
import { gridFit } from "../../compose/place.ts";
import { sequence } from "../../compose/sequence.ts";
import type { Strip } from "../../compose/strip.ts";
import { Findings } from "../../core/findings.ts";
import { memo } from "../../core/memo.ts";
import { Failure, type Problem, problem } from "../../core/problem.ts";
import { type Rate, shownSeconds, toFrames } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { applyOperation } from "../../operations/apply.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import { operationNamed } from "../../operations/registry.ts";
import { resourcesOf } from "../../plan/lower.ts";
import { Selector } from "../../plan/select.ts";
import { Composer, trimmed } from "../../render/compose/composer.ts";
import { type Footage, type Measure, Refusal, type Supplies } from "../../timeline/commands/command.ts";
import {
  type Caption,
  captionOperation,
  type Effect,
  type StoredTimeline,
  type Take,
} from "../../timeline/stored.ts";
import { originOf, timelineFrames } from "../../timeline/timeline.ts";
import { checkPlan } from "../edit.ts";
import type { MediaPool } from "./media-pool.ts";
import { storedPlan, withWholePaths } from "./stored-plan.ts";

/** A plan's names for the times that `add_clip` takes. */
const CLIP_FIELDS: Record<string, string> = { start: "source_start", end: "source_end" };

/** Answers a batch's questions by the same means as a plan's, so that the two cannot disagree. */
export class PoolSupplies implements Supplies {
  readonly #pool: MediaPool;
  readonly #library: Library;
  readonly #warn: (warning: Problem) => void;
  readonly #measures = new Map<string, Promise<Measure>>();

  constructor(pool: MediaPool, warn: (warning: Problem) => void = () => {}) {
    this.#pool = pool;
    this.#library = pool.library;
    this.#warn = warn;
  }

  source(assetId: string): Promise<Source> {
    return this.#pool.source(assetId);
  }

  async take({
    asset_id,
    scene_id,
    source_start,
    source_end,
    duration,
    audio_track,
  }: Footage): Promise<Take> {
    if ((asset_id === undefined) === (scene_id === undefined)) {
      const message =
        "add_clip needs an asset_id from organize_assets or a scene_id from build_catalog, and not both.";
      throw new Failure("schema_invalid", message, { field: "asset_id" });
    }
    if (scene_id !== undefined && !(await findScene(this.#library, scene_id)))
      throw unknownScenes(this.#library, [scene_id]);
    const source = asset_id === undefined ? undefined : (await this.source(asset_id)).path;
    const selection = {
      scene_id,
      source,
      start: source_start,
      end: source_end,
      duration,
      audio_track,
      operations: [],
    };
    const findings = new Findings();
    const material = await new Selector(this.#library, findings).select(selection, "");
    // A shorter clip than was asked for would shift whatever the batch builds on it, so nothing is repaired.
    const faults = [...findings.errors, ...findings.repaired];
    if (material && faults.length === 0) return this.#pool.takeOf(material, asset_id);
    throw new Refusal(
      faults.map((fault) => ({ ...fault, field: CLIP_FIELDS[fault.field ?? ""] ?? fault.field })),
    );
  }

  measure(take: Take, rate: Rate): Promise<Measure> {
    return memo(this.#measures, JSON.stringify([take, rate]), async () => {
      const material = await this.#pool.material(take.asset, take, rate);
      const findings = new Findings();
      const { strip } = await new Composer(resourcesOf(this.#library), findings).material(material);
      // An effect keeps size and length even if it fails, and a broken one must still be removable.
      const faults = findings.errors.filter(({ op }) => operationNamed(op ?? "")?.kind !== "effect");
      if (faults.length > 0) throw new Refusal(faults);
      return { source: material.source, strip, ...gridFit(originOf(material), strip, rate) };
    });
  }

  async clipEffect(take: Take, { spec, trim }: Effect, rate: Rate): Promise<OperationSpec> {
    return this.#tried(spec, trimmed((await this.measure(take, rate)).strip, trim));
  }

  async programmeEffect(timeline: StoredTimeline, spec: OperationSpec): Promise<OperationSpec> {
    const findings = new Findings();
    const programme = await this.#pool.programme({ ...timeline, captions: [], music: undefined }, findings);
    if (!programme) throw new Refusal(findings.errors);
    return this.#tried(spec, programme.strip);
  }

  /** Text does not depend on what lies under it, so it is tried on a blank canvas. */
  captionEffect(timeline: StoredTimeline, caption: Caption): Promise<OperationSpec> {
    const { canvas } = timeline;
    const [frames, end] = [timelineFrames(timeline), toFrames(caption.end, canvas.rate)];
    if (end > frames + 1) {
      const limit = shownSeconds(frames, canvas.rate);
      const message = `${caption.id} runs past the last clip's end, ${limit} s. It shows only while there is a programme.`;
      this.#warn(problem("caption_past_end", message, { limit }));
    }
    return this.#tried(captionOperation(caption), sequence([], { ...canvas, transparent: false }, end + 1));
  }

  async plan(plan: unknown, before: StoredTimeline): Promise<StoredTimeline> {
    const { lowered, findings } = await checkPlan(this.#library, plan);
    this.#report(findings);
    if (!lowered) throw new Refusal(findings.errors);
    return storedPlan(lowered, before, this.#pool);
  }

  async #tried(asked: OperationSpec, input: Strip): Promise<OperationSpec> {
    const findings = new Findings();
    const { spec } = await applyOperation(input, asked, "params", resourcesOf(this.#library), findings);
    if (findings.errors.length > 0) throw new Refusal(findings.errors);
    this.#report(findings);
    // Defaults are left out, which keeps replies short.
    const given = Object.entries(spec).filter(([field]) => field in asked);
    return withWholePaths({ ...Object.fromEntries(given), op: spec.op }, this.#library);
  }

  #report({ warnings, repaired }: Findings): void {
    for (const warning of warnings) this.#warn(warning);
    for (const fault of repaired) this.#warn({ ...fault, message: `Repaired: ${fault.message}` });
  }
}
