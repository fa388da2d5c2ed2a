import type { Interval, Range } from "../../core/time.ts";
import { united } from "../../core/time.ts";
import type { Draft } from "../draft.ts";
import type { Clip, ProgrammeEffect } from "../edit.ts";
import {
  type Anchor,
  anchorsIn,
  follow,
  footageUnder,
  framesShowing,
  type Medium,
  placeOf,
  showsSame,
  spans,
} from "./anchor.ts";
import { isOpaque } from "./title.ts";

type TrimmedOff = NonNullable<ProgrammeEffect["trimmedOff"]>;

/** Holds on to all the footage, on every track, that an effect such as a mosaic or a mute covers. */
export class CoverAnchor {
  readonly #anchors: readonly Anchor[];
  readonly #trimmedOff: TrimmedOff;
  readonly #medium: Medium;

  private constructor(anchors: readonly Anchor[], trimmedOff: TrimmedOff, medium: Medium) {
    this.#anchors = anchors;
    this.#trimmedOff = trimmedOff;
    this.#medium = medium;
  }

  /** For some ranges of the tracks. Logos, music and sound effects are not what an effect is there to cover. */
  static async at(
    ranges: readonly Range[],
    trimmedOff: TrimmedOff,
    medium: Medium,
    draft: Draft,
  ): Promise<CoverAnchor> {
    const clips = draft.trackNumbers.flatMap((track) => draft.clipsOn(track));
    const counts = (clip: Clip): boolean | Promise<boolean> =>
      medium === "picture" ? isOpaque(clip, draft) : clip.content.sound?.role === "voice";
    const all = ranges.flatMap((range) => anchorsIn(clips, range, medium, draft));
    const counted = await Promise.all(all.map(({ clip }) => counts(clip)));
    const main = all.filter((_, index) => counted[index]);
    return new CoverAnchor(main.length > 0 ? main : all, trimmedOff, medium);
  }

  /** Whether it covers no footage at all, and so has nothing to follow. */
  get isEmpty(): boolean {
    return this.#anchors.length === 0 && this.#trimmedOff.length === 0;
  }

  /** The frames of the tracks that showed its footage when it was made. */
  get formerRanges(): Range[] {
    return united(EVERYWHERE, this.#anchors.map(placeOf));
  }

  /** The frames of the tracks that now show its footage, and the footage that clips could show again if extended. */
  async place(draft: Draft): Promise<{ ranges: Range[]; trimmedOff: TrimmedOff }> {
    const medium = this.#medium;
    const ranges: Range[] = [];
    const trimmedOff: TrimmedOff[number][] = [];
    const remember = async (clip: Clip, footage: readonly Interval[]): Promise<void> => {
      for (const { start, end } of footage) {
        const isKnown = trimmedOff.some(
          (known) => known.clip === clip.id && known.start <= start && known.end >= end,
        );
        if (!isKnown && !(await spans(clip, { start, end }, medium, draft)))
          trimmedOff.push({ clip: clip.id, start, end });
      }
    };
    for (const footage of this.#trimmedOff) {
      for (const clip of draft.partsOf(footage.clip)) {
        ranges.push(...(await framesShowing(clip, [footage], { medium }, draft, true)));
        await remember(clip, [footage]);
      }
    }
    for (const anchor of this.#anchors) {
      ranges.push(...(await follow(anchor, draft, true)));
      for (const clip of draft.partsOf(anchor.clip.id))
        if (!showsSame(clip, anchor, draft)) await remember(clip, await footageUnder(anchor, draft));
    }
    return { ranges: united(EVERYWHERE, ranges), trimmedOff };
  }
}

const EVERYWHERE: Range = { from: 0, to: Number.MAX_SAFE_INTEGER };
