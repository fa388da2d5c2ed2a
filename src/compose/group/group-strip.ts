import { evenSize, type Size } from "../../core/geometry.ts";
import { memo, once } from "../../core/memo.ts";
import { clamp, firstIndex } from "../../core/numbers.ts";
import { cutAt, lengthOf, overlap, type Range, shift, toRange, without } from "../../core/time.ts";
import { camerasOf, type Group, type Member, memberMap } from "../../media/group.ts";
import { pictureOf, type Source } from "../../media/source.ts";
import { fit, flatten } from "../fit.ts";
import { retime } from "../retime.ts";
import { sequence } from "../sequence.ts";
import type { Strip } from "../strip.ts";
import { type Layout, laidOut } from "./layouts.ts";
import { type Angle, anglesIn, edgesOf, switchCameras } from "./switching.ts";

/** What an edit says of a group's picture. */
export interface View {
  /** The cameras to stay on while one of them runs. Default: whichever an editor would choose. */
  readonly cameras?: readonly Member[] | undefined;
  /** With the frame that it fills. Default: one camera, at the group's size. */
  readonly layout?: { readonly name: Exclude<Layout, "single">; readonly size: Size } | undefined;
  /** Frames that will be cut out, beside which no shot should be left too short. */
  readonly removed?: readonly Range[] | undefined;
}

/** Every clip of a group shares its switching. */
const switched = new WeakMap<Group, Angle[]>();

/** The picture of a group's frames `range`. It is made of its cameras' own frames, which `fileStrip` gives. */
export function groupPicture(
  source: Source,
  group: Group,
  range: Range,
  { cameras = [], layout, removed = [] }: View,
  fileStrip: (file: Source) => Strip,
): Pick<Strip, "size" | "picture" | "stretches" | "seen"> {
  const { rate } = source;
  const size = layout?.size ?? evenSize(pictureOf(source).size);
  const all = memo(switched, group, () => switchCameras(group, source.frames, rate));
  const runs = (camera: Member, part: Range): boolean => Boolean(overlap(toRange(camera, rate), part));

  const stripOf = (camera: Member, part: Range): Strip => {
    const { file } = camera;
    const map = memberMap(camera, part, rate, file.rate).map((piece) => ({
      ...piece,
      ...shift(piece, -part.from),
      at: clamp(piece.at, 0, file.frames - 1),
    }));
    return flatten(retime(fileStrip(file), map, { rate }));
  };
  const shown = (camera: Member, part: Range): Strip => {
    if (!layout) return fit(stripOf(camera, part), size, "contain");
    const others = byRecency(
      camerasOf(group).filter((other) => runs(other, part)),
      all,
      part,
    );
    // A split is of two people even while the wide shot would be chosen.
    const people = others.filter(({ speaker }) => speaker !== null);
    const isOfPeople = layout.name === "split" && camera.speaker === null && !cameras.includes(camera);
    const main = (isOfPeople && people.length > 1 ? people[0] : undefined) ?? camera;
    const second =
      people.find(({ speaker }) => speaker !== main.speaker) ?? others.find((other) => other !== main);
    if (!second) return fit(stripOf(main, part), size, "cover");
    const swapped = seatOf(main, group) > seatOf(second, group);
    return laidOut(layout.name, stripOf(main, part), stripOf(second, part), size, swapped);
  };

  const track = once(() => {
    const edges = cameras.length > 0 || layout ? edgesOf(camerasOf(group), rate) : [];
    const parts = cutAt(
      range,
      without(range, removed).flatMap(({ from, to }) => [from, to]),
    );
    const angles = parts
      .flatMap((part) => anglesIn(all, part, rate))
      .flatMap((angle) =>
        cutAt(angle, edges).map((part) => ({
          ...part,
          camera: cameras.find((one) => runs(one, part)) ?? angle.camera,
        })),
      );
    const clips = angles.flatMap(({ camera, ...part }) =>
      camera ? { strip: shown(camera, part), start: part.from - range.from } : [],
    );
    return sequence(clips, { size, rate, transparent: false }, lengthOf(range));
  });
  return {
    size,
    picture: (graph, wanted, size) => track().picture(graph, wanted, size),
    stretches: () => track().stretches(),
    seen: () => track().seen(),
  };
}

/** Cameras in the order of how lately they were shown before a part. */
function byRecency(cameras: readonly Member[], angles: readonly Angle[], part: Range): Member[] {
  const now = firstIndex(angles, ({ to }) => to > part.from);
  const latest = (camera: Member): number =>
    angles.findLastIndex((angle, index) => index <= now && angle.camera === camera);
  return cameras.toSorted((a, b) => latest(b) - latest(a));
}

/** Each person keeps one side of a split, in the order in which their files were named. */
function seatOf(camera: Member, group: Group): number {
  return camerasOf(group).findIndex(
    (other) => other === camera || (other.speaker !== null && other.speaker === camera.speaker),
  );
}
