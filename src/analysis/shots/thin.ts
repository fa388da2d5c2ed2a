import type { Tag } from "../../media/flv.ts";

// A coded frame is large when the encoder could not predict it. So sizes alone show where little can be happening.
// They only decide what is decoded first: whatever then looks like a cut is decoded in full.

/** A frame this many times the size of one beside it may follow a cut. */
const SPIKE = 1.25;
/** In a calm GOP, no frame is larger than this share of its keyframe, and the next keyframe is about as large. */
const CALM_SHARE = 0.33;
const CALM_DRIFT = 1.12;
/** Longer GOPs are never skipped, which bounds the memory that they take, and the work if they hid a cut. */
const LONGEST_CALM_MILLISECONDS = 10_500;

/** Leaves out the coded frames that are least likely to show a transition. All that remain can be decoded. */
export function thin(tags: AsyncIterable<Tag>): AsyncIterable<Tag> {
  return withoutRoutineFrames(withoutCalmGops(tags));
}

/** Of a GOP in which the picture stays much the same, keeps only the keyframe. */
async function* withoutCalmGops(tags: AsyncIterable<Tag>): AsyncGenerator<Tag> {
  let calm: { size: number; time: number } | undefined;
  let held: Tag[] = [];
  for await (const tag of tags) {
    const { frame, bytes } = tag;
    if (frame?.startsAfresh) {
      if (calm && Math.max(calm.size / bytes.length, bytes.length / calm.size) < CALM_DRIFT) held = [];
      calm = { size: bytes.length, time: frame.time };
    } else if (
      calm &&
      frame &&
      bytes.length < CALM_SHARE * calm.size &&
      frame.time - calm.time < LONGEST_CALM_MILLISECONDS
    ) {
      held.push(tag);
      continue;
    } else {
      calm = undefined;
    }
    yield* held.splice(0);
    yield tag;
  }
  yield* held;
}

/** Drops the frames that no other depends on, except beside a spike. */
async function* withoutRoutineFrames(tags: AsyncIterable<Tag>): AsyncGenerator<Tag> {
  // A frame that is coded ahead of its time, then those that are shown before it.
  let group: Tag[] = [];
  let latest = -Infinity;
  let sizeBefore = 0;
  for await (const tag of tags) {
    if (!tag.frame || tag.frame.time > latest) {
      const size = group[0]?.bytes.length ?? 0;
      const isSpike = size > SPIKE * Math.min(sizeBefore, tag.bytes.length);
      yield* group.filter(({ frame }, index) => isSpike || index === 0 || !frame?.disposable);
      group = [];
      sizeBefore = size;
      latest = tag.frame?.time ?? latest;
    }
    group.push(tag);
  }
  yield* group;
}
