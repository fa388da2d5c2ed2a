import { Findings } from "../../core/findings.ts";
import { sum } from "../../core/numbers.ts";
import type { Interval, Range } from "../../core/time.ts";
import { hull, lengthOf, toFrames, toInterval, toRange, toSeconds } from "../../core/time.ts";
import type { Draft } from "../draft.ts";
import type { Clip } from "../edit.ts";
import { endOf, pictureAsset } from "../edit.ts";
import { type Anchor, anchorsIn, follow, placeOf } from "./anchor.ts";

/** Holds on to the footage under something that plays once, in one piece: a caption, a marker or a cutaway. */
export class TitleAnchor {
  /** The anchors of each track that has a clip at its start, from the one that it belongs to most. */
  readonly #layers: Anchor[][];
  /** Its place on the tracks when it was made. */
  readonly #place: Interval;
  readonly #tracksSeconds: number;
  readonly #ripplesBefore: number;
  /** Whether it was put at a word, and so belongs to the footage rather than to its clip. */
  readonly #isOnWord: boolean;

  private constructor(layers: Anchor[][], range: Range, isOnWord: boolean, draft: Draft) {
    this.#layers = layers;
    this.#place = toInterval(range, draft.rate);
    this.#tracksSeconds = toSeconds(draft.frames, draft.rate);
    this.#ripplesBefore = draft.ripples.length;
    this.#isOnWord = isOnWord;
  }

  /**
   * For a range of the tracks. An empty one is a point, which holds on to the rest of its clip. Without a `track`,
   * it belongs to the footage that is seen for most of it, and of equals to the uppermost.
   */
  static async at(range: Range, track: number | undefined, draft: Draft): Promise<TitleAnchor> {
    const layers: { anchors: Anchor[]; isSeen: boolean }[] = [];
    for (const number of track === undefined ? draft.trackNumbers.reverse() : [track]) {
      const clips = draft
        .clipsIn(number, { from: range.from, to: Math.max(range.to, range.from + 1) })
        .filter(({ attachedTo }) => attachedTo === undefined);
      // In a transition, it belongs to the clip that is coming in.
      const first = clips.findLast(({ start }) => start <= range.from);
      if (!first) continue;
      const held = lengthOf(range) > 0 ? range : { from: range.from, to: endOf(first) };
      const anchors = anchorsIn(clips.slice(clips.indexOf(first)), held, "picture", draft);
      layers.push({ anchors, isSeen: await fillsFrame(first, draft) });
    }
    const share = (anchors: Anchor[]): number =>
      Math.min(lengthOf(range), sum(anchors.map(({ frames }) => lengthOf(frames))));
    const seen = layers.filter(({ isSeen }) => isSeen);
    const chosen = (seen.length > 0 ? seen : layers.slice(-1)).map(({ anchors }) => anchors);
    return new TitleAnchor(
      chosen.sort((a, b) => share(b) - share(a)),
      range,
      track !== undefined,
      draft,
    );
  }

  get clipIds(): string[] {
    return this.#layers.flat().map(({ clip }) => clip.id);
  }

  get isOnWord(): boolean {
    return this.#isOnWord;
  }

  /** Where it now belongs on the tracks. Undefined if all of its footage has gone. */
  async place(draft: Draft): Promise<Range | undefined> {
    const { rate } = draft;
    if (this.#layers.length === 0) return toRange(this.#rippled(draft), rate);
    for (const anchors of this.#layers) {
      const found: Range[] = [];
      for (const anchor of anchors) found.push(...(await follow(anchor, draft, false)));
      const [first, now, last] = [found[0], hull(found), anchors.at(-1)];
      if (!first || !now || !last) continue;
      if (this.#place.end === this.#place.start) return { from: first.from, to: first.from };
      const oldEnd = toSeconds(placeOf(last).to, last.canvas.rate);
      const [oldLength, overhang] = [oldEnd - this.#place.start, this.#place.end - oldEnd].map((seconds) =>
        toFrames(seconds, rate),
      );
      const kept = sum(found.map(lengthOf));
      const inserted = Math.max(0, draft.frames - toFrames(this.#tracksSeconds, rate));
      // If its footage has been moved apart, it stays with the start of that.
      const isTogether = lengthOf(now) <= Math.max(oldLength ?? 0, kept) + inserted;
      const { from, to } = isTogether ? now : { from: first.from, to: first.from + kept };
      return { from, to: to + (overhang ?? 0) };
    }
    return undefined;
  }

  /** What lies over no clip moves with the ripples of all tracks. */
  #rippled(draft: Draft): Interval {
    let { start, end } = this.#place;
    for (const { from, by } of draft.ripples.slice(this.#ripplesBefore)) {
      if (start > from - 1e-6) [start, end] = [Math.max(0, start + by), end + by];
    }
    return { start, end };
  }
}

/** Whether a clip hides what lies below it, unlike a sound, a logo or an inset. */
async function fillsFrame(clip: Clip, draft: Draft): Promise<boolean> {
  return !clip.region && (await isOpaque(clip, draft));
}

export async function isOpaque({ content }: Clip, draft: Draft): Promise<boolean> {
  const asset = pictureAsset(content);
  if (asset === undefined) return content.picture !== undefined;
  // What is attached must be followed even while a file is missing.
  const source = await new Findings().attempt({}, () => draft.composer.context.media.openAsset(asset));
  return !source?.picture?.transparent;
}
