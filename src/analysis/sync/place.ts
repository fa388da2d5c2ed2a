import { memo } from "../../core/memo.ts";
import { Failure } from "../../core/problem.ts";
import type { Task } from "../../core/task.ts";
import type { Interval, Range } from "../../core/time.ts";
import { type Alignment, fileTime, groupTime } from "../../media/group.ts";
import type { Source } from "../../media/source.ts";
import { type ClockMatch, match } from "./match.ts";
import { SYNC_TICKS_PER_SECOND, type SyncSound } from "./recording.ts";

/** A file that is to be lined up, or the part of it from `start` to `end`, on its own clock. */
export interface SyncFile extends Interval {
  readonly file: Source;
  readonly speaker: string | null;
  /** Whose its channels are, as far as the user has said. */
  readonly channelSpeakers: readonly (string | null)[];
  /** When it starts on the group's clock, if the user has said. */
  readonly stated: number | undefined;
  /** The seconds after midnight at which the file starts. */
  readonly timecode: number | undefined;
  readonly recording: SyncSound | undefined;
}

export interface PlacedFile extends SyncFile, Placement {}

interface Placement extends Alignment {
  readonly by: "sound" | "timecode" | "offset";
  /** From 0 to 1. */
  readonly confidence: number;
}

type Placements = Map<SyncFile, Placement>;

/** Nothing confirms that two devices' timecodes were set alike. */
const TIMECODE_CONFIDENCE = 0.5;
const LEAST_PART_CONFIDENCE = 0.5;
const DAY_SECONDS = 24 * 3600;
/** Left out on each side of where a pause may be. */
const PAUSE_MARGIN_SECONDS = 0.25;

/** Puts files on one clock, which runs as the first one's does. A file that was paused comes back in parts. */
export async function placeAll(entries: readonly SyncFile[], task: Task): Promise<PlacedFile[]> {
  const aligner = new Aligner(task);
  for (let parts = entries; ; ) {
    const placements = await aligner.place(parts);
    const { pause } = aligner;
    if (!pause) return onFirstClock(parts, placements, aligner.ambiguous);
    parts = parts.flatMap((part) => (part.recording === pause.recording ? splitAt(part, pause.ticks) : part));
  }
}

class Aligner {
  /** If the latest placing found one, it stopped there. */
  pause: Extract<ClockMatch, { kind: "paused" }> | undefined;
  readonly ambiguous = new Set<SyncFile>();
  readonly #matches = new Map<SyncFile, Map<SyncFile, Promise<ClockMatch>>>();
  readonly #task: Task;

  constructor(task: Task) {
    this.#task = task;
  }

  async place(entries: readonly SyncFile[]): Promise<Placements> {
    this.pause = undefined;
    const free = entries.filter(({ stated }) => stated === undefined).sort(longestFirst);
    const fixed: Placements = new Map();
    for (const entry of entries)
      if (entry.stated !== undefined)
        fixed.set(entry, { offset: entry.stated, drift: 0, by: "offset", confidence: 1 });
    // An offset on the first file sets the clock. On a later one, it is on the clock that the others have.
    const [first] = entries;
    const leads = first && fixed.has(first) && (first.recording || first.timecode !== undefined);
    const core = leads ? [] : await this.#largestSet(free);
    return this.#grow(new Map([...core, ...fixed]), free);
  }

  /** The most files that can be tied together, with the earliest at 0. */
  async #largestSet(entries: readonly SyncFile[]): Promise<Placements> {
    let largest: Placements = new Map();
    for (let left = entries; left[0] && left.length > largest.size; ) {
      const root = left[0];
      const set = await this.#grow(
        new Map([[root, { offset: 0, drift: 0, by: "sound", confidence: 1 }]]),
        left,
      );
      const [own, tie] = set.values();
      if (own && tie) set.set(root, { ...own, by: tie.by, confidence: tie.confidence });
      if (set.size > largest.size) largest = set;
      left = left.filter((entry) => !set.has(entry));
    }
    const earliest = Math.min(...[...largest].map(([{ start }, placement]) => groupTime(placement, start)));
    return new Map([...largest].map(([entry, own]) => [entry, { ...own, offset: own.offset - earliest }]));
  }

  /** Adds every entry that can be tied to one that is placed: by sound if any can be, and else by timecode. */
  async #grow(placed: Placements, entries: readonly SyncFile[]): Promise<Placements> {
    for (const tie of [this.#bySound.bind(this), byTimecode]) {
      for (const [anchor, outer] of placed) {
        for (const entry of entries) {
          const inner =
            placed.has(entry) || entry.file === anchor.file ? undefined : await tie(anchor, entry);
          if (this.pause) return placed;
          if (inner) return this.#grow(placed.set(entry, { ...inner, ...through(outer, inner) }), entries);
        }
      }
    }
    return placed;
  }

  async #bySound(anchor: SyncFile, entry: SyncFile): Promise<Placement | undefined> {
    const [a, b] = [anchor.recording, entry.recording];
    if (!a || !b) return undefined;
    const known = memo(this.#matches, anchor, () => new Map());
    const found = await memo(known, entry, () => match(a, b, this.#task));
    if (found.kind === "paused") this.pause = found;
    if (found.kind === "ambiguous") this.ambiguous.add(anchor).add(entry);
    if (found.kind !== "aligned") return undefined;
    return { offset: found.offset, drift: found.drift, confidence: found.confidence, by: "sound" };
  }
}

function byTimecode(anchor: SyncFile, entry: SyncFile): Placement | undefined {
  if (anchor.timecode === undefined || entry.timecode === undefined) return undefined;
  // Devices that were never set start every file on the hour.
  if (anchor.timecode === entry.timecode && anchor.timecode % 3600 === 0) return undefined;
  const later = entry.timecode - anchor.timecode;
  const offset = later - DAY_SECONDS * Math.round(later / DAY_SECONDS);
  const overlaps = offset + entry.start < anchor.end && offset + entry.end > anchor.start;
  return overlaps ? { offset, drift: 0, by: "timecode", confidence: TIMECODE_CONFIDENCE } : undefined;
}

/** Where a file lies, given where it lies on the clock of another, and where that one lies. */
function through(outer: Alignment, inner: Alignment): Alignment {
  return { offset: groupTime(outer, inner.offset), drift: (1 + outer.drift) * (1 + inner.drift) - 1 };
}

function longestFirst(a: SyncFile, b: SyncFile): number {
  return b.end - b.start - (a.end - a.start);
}

/** What lies before a pause and after it. Only the first part starts when the file does. */
function splitAt(entry: SyncFile, pause: Range): SyncFile[] {
  const parts = [
    { ...entry, end: pause.from / SYNC_TICKS_PER_SECOND - PAUSE_MARGIN_SECONDS },
    {
      ...entry,
      start: pause.to / SYNC_TICKS_PER_SECOND + PAUSE_MARGIN_SECONDS,
      stated: undefined,
      timecode: undefined,
    },
  ];
  return parts
    .filter(({ start, end }) => end > start)
    .map(({ recording, ...part }) => {
      const [from, to] = [
        Math.round(part.start * SYNC_TICKS_PER_SECOND),
        Math.floor(part.end * SYNC_TICKS_PER_SECOND),
      ];
      return { ...part, recording: recording && { ...recording, from, to } };
    });
}

/** Fails unless every entry is placed. */
function onFirstClock(
  entries: readonly SyncFile[],
  placements: Placements,
  ambiguous: ReadonlySet<SyncFile>,
): PlacedFile[] {
  const placed = entries.flatMap((entry) => {
    const placement = placements.get(entry);
    return placement ? { ...entry, ...placement } : [];
  });
  const strays = [...entries.filter((entry) => !placements.has(entry)), ...placed.filter(isPatchwork)];
  const [first] = placed;
  if (!first || strays.length > 0) {
    // One file alone is no group, so it is as much at fault as the others.
    const others = new Set(
      placed.map(({ file }) => file).filter((file) => !strays.some((stray) => stray.file === file)),
    );
    throw unplaced(others.size > 1 ? strays : entries, ambiguous);
  }
  const hasOffsets = placed.some(({ by }) => by === "offset");
  const earliest = Math.min(...placed.map((entry) => groupTime(entry, entry.start)));
  const clock = { offset: hasOffsets ? Math.min(earliest, 0) : earliest, drift: first.drift };
  const onClock = { offset: fileTime(clock, 0), drift: 1 / (1 + clock.drift) - 1 };
  return placed.map((entry) =>
    entry.by === "offset"
      ? { ...entry, offset: entry.offset - clock.offset }
      : { ...entry, ...through(onClock, entry) },
  );
}

/** A file that only quotes the others looks like one that was paused, but its parts fit loosely or out of order. */
function isPatchwork(part: PlacedFile, _: number, all: readonly PlacedFile[]): boolean {
  const parts = all.filter(({ file }) => file === part.file);
  const next = parts[parts.indexOf(part) + 1];
  const goesBack = next !== undefined && groupTime(next, next.start) < groupTime(part, part.end);
  return goesBack || (parts.length > 1 && part.confidence < LEAST_PART_CONFIDENCE);
}

function unplaced(strays: readonly SyncFile[], ambiguous: ReadonlySet<SyncFile>): Failure {
  const paths = [...new Set(strays.map(({ file }) => file.path))];
  const cause = strays.some((entry) => ambiguous.has(entry))
    ? "the sound repeats, and fits as well in several places"
    : "no sound or timecode is shared with another file";
  const message = `${paths.join(" and ")} cannot be lined up: ${cause}. Leave out what is not of this recording, or give {path, offset}.`;
  return new Failure("no_shared_sound", message, { field: "sources", value: paths });
}
