import { fit } from "../../compose/fit.ts";
import { place } from "../../compose/place.ts";
import { conform, retime } from "../../compose/retime.ts";
import { type Placed, sequence } from "../../compose/sequence.ts";
import { sourceStrip } from "../../compose/source-strip.ts";
import { stack } from "../../compose/stack.ts";
import { type Strip, secondsOf } from "../../compose/strip.ts";
import { Findings } from "../../core/findings.ts";
import { completeSize } from "../../core/geometry.ts";
import { memo } from "../../core/memo.ts";
import { shift, toFrames, without } from "../../core/time.ts";
import { keeping } from "../../core/time-map.ts";
import { applyOperation, withinLimits } from "../../operations/apply.ts";
import type { Resources } from "../../operations/context.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import { operationNamed } from "../../operations/registry.ts";
import {
  type Material,
  originOf,
  type Timeline,
  type Trim,
  timelineFrames,
} from "../../timeline/timeline.ts";
import { withMusic } from "../sound/music.ts";

export interface Composed {
  strip: Strip;
  /** The operations that made it, with their repairs. */
  operations: OperationSpec[];
}

/** Turns a timeline into one strip, noting all that is wrong on the way. Nothing is decoded. */
export class Composer {
  readonly resources: Resources;
  readonly findings: Findings;
  readonly #materials = new Map<Material, Promise<Composed>>();

  constructor(resources: Resources, findings: Findings) {
    this.resources = resources;
    this.findings = findings;
  }

  /** A composer whose findings nobody hears of, for trying out what is reported on elsewhere. */
  silent(): Composer {
    return new Composer(this.resources, new Findings());
  }

  /** A clip's material at its own size and rate. Each is composed, and reported on, once. */
  material(material: Material): Promise<Composed> {
    return memo(this.#materials, material, () => {
      const { id, source, range, removed, operations, trims } = material;
      const whole = sourceStrip(source, range);
      const kept = without(range, removed).map((part) => shift(part, -range.from));
      return this.#apply(
        removed.length > 0 ? retime(whole, keeping(kept)) : whole,
        operations,
        `${id}.operations`,
        { trims },
      );
    });
  }

  /** The finished programme. The order is: clips, transitions, tracks, the programme's operations, music. */
  async timeline(timeline: Timeline): Promise<Composed> {
    const { programme, output, music } = timeline;
    const tracks = await this.#tracks(timeline);
    await this.findings.attempt({}, () => withinLimits(tracks));
    // Fitting straight after the last change of size lets later text be drawn at the final size.
    const settled = programme.findLastIndex(({ op }) => operationNamed(op)?.changes === "size") + 1;
    const shaped = await this.#apply(tracks, programme.slice(0, settled), "post_operations");
    const sized = fit(shaped.strip, completeSize(output, shaped.strip.size), output.fit);
    const dressed = await this.#apply(sized, programme.slice(settled), "post_operations", {
      firstIndex: settled,
    });
    const rate = output.rate ?? dressed.strip.rate;
    const strip = conform(dressed.strip, rate, Math.max(1, toFrames(secondsOf(dressed.strip), rate)));
    const scored =
      music &&
      (await this.findings.attempt({ location: "music_bed" }, () => withMusic(strip, music, this.resources)));
    return { strip: scored ?? strip, operations: [...shaped.operations, ...dressed.operations] };
  }

  async #tracks(timeline: Timeline): Promise<Strip> {
    const { canvas, tracks } = timeline;
    const placed: Placed[][] = [];
    for (const { clips } of tracks) {
      const track: Placed[] = [];
      for (const clip of clips) {
        const { strip } = await this.material(clip.material);
        track.push({
          ...clip,
          strip: place(
            clip,
            { strip, origin: originOf(clip.material), hasPicture: clip.material.source.picture !== null },
            canvas,
            placed.length === 0,
          ),
        });
      }
      placed.push(track);
    }
    const [lowest = [], ...upper] = placed;
    const base = sequence(lowest, { ...canvas, transparent: false }, timelineFrames(timeline));
    return upper.reduce(stack, base);
  }

  async #apply(
    input: Strip,
    specs: readonly OperationSpec[],
    list: string,
    { firstIndex = 0, trims = [] }: { firstIndex?: number; trims?: Material["trims"] } = {},
  ): Promise<Composed> {
    const composed: Composed = { strip: input, operations: [] };
    for (const [index, original] of specs.entries()) {
      const location = `${list}[${firstIndex + index}]`;
      const { strip, spec } = await applyOperation(
        trimmed(composed.strip, trims[index]),
        original,
        location,
        this.resources,
        this.findings,
      );
      composed.strip = strip;
      composed.operations.push(spec);
    }
    return composed;
  }
}

export function trimmed(strip: Strip, trim: Trim | undefined): Strip {
  if (!trim) return strip;
  const from = Math.min(toFrames(trim.head, strip.rate), strip.frames - 1);
  const to = Math.max(from + 1, strip.frames - toFrames(trim.tail, strip.rate));
  return retime(strip, keeping([{ from, to }]));
}
