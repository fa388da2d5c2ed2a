import type Database from "better-sqlite3";
import { digest } from "../../core/digest.ts";

// Format 2 has one table for analysed and imported files, and keeps Edit documents in place of timelines.
// It imports none of today's types, as it must go on writing format 2 when those change.

const CHANGES = `
  ALTER TABLE assets ADD label TEXT;
  ALTER TABLE assets ADD audio_track INTEGER;
  ALTER TABLE assets ADD imported INTEGER NOT NULL DEFAULT 1;
  CREATE UNIQUE INDEX assets_by_label ON assets (label);
  CREATE INDEX assets_by_path ON assets (path);

  -- The last working set that each label was in. A later set has a higher number.
  CREATE TABLE working_sets (label TEXT PRIMARY KEY, number INTEGER NOT NULL, position INTEGER NOT NULL) STRICT;
  INSERT INTO working_sets
    SELECT label, working_position IS NOT NULL, coalesce(working_position, rowid) FROM footage;

  ALTER TABLE transcripts ADD corrections TEXT NOT NULL DEFAULT '[]';
  UPDATE transcripts SET corrections = 'null' WHERE edition > 0;

  ALTER TABLE jobs ADD inputs TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE changes RENAME timeline TO edit;`;

interface Footage {
  label: string;
  path: string;
  fingerprint: string;
  audio_track: number | null;
}

type Assets = ReadonlyMap<string, { kind: string; duration: number }>;

/** The parts of a format 1 timeline that format 2 has in another shape. */
interface Timeline {
  canvas: { rate: { num: number; den: number } };
  undecided: object;
  tracks: { clips: { take: { asset: string; audioTrack?: number } }[] }[];
  programme: object[];
  output: object;
  quality?: string;
  music?: Music;
  issued: object;
}

type Music = { asset: string; loop: boolean } & Record<
  "gain" | "fadeIn" | "fadeOut" | "duck" | "duckAttack" | "duckRelease",
  number
>;

export function toOneEdit(database: Database.Database): void {
  database.exec(CHANGES);
  mergeFootage(database);
  const rows = database
    .prepare<[], { id: string; kind: string; duration: number }>("SELECT * FROM assets")
    .all();
  const assets = new Map(rows.map((row) => [row.id, row]));
  database.function("as_edit", (json: string) => JSON.stringify(asEdit(JSON.parse(json), assets)));
  database.exec("UPDATE changes SET edit = as_edit(edit)");
}

function mergeFootage(database: Database.Database): void {
  const merge = database.prepare(
    `UPDATE assets SET label = :label, audio_track = :audio_track WHERE rowid =
       (SELECT min(rowid) FROM assets WHERE path = :path AND fingerprint = :fingerprint AND label IS NULL)`,
  );
  // The kind and duration of a file that was only analysed are read when it is next opened, before any use.
  const add = database.prepare(
    "INSERT INTO assets VALUES (:id, :path, :fingerprint, 'video', 0, NULL, '[]', :label, :audio_track, 0)",
  );
  for (const footage of database.prepare<[], Footage>("SELECT * FROM footage ORDER BY rowid").all()) {
    if (merge.run(footage).changes === 0) add.run({ ...footage, id: `asset_${digest(footage).slice(0, 8)}` });
  }
  database.exec("DROP TABLE footage");
}

function asEdit(timeline: Timeline, assets: Assets): object {
  const { undecided, tracks, programme, output, quality, music, issued, ...rest } = timeline;
  const { num, den } = timeline.canvas.rate;
  return {
    version: 2,
    ...rest,
    automatic: undecided,
    tracks: tracks.map(({ clips, ...track }) => ({
      ...track,
      clips: clips.map(({ take: { asset, audioTrack, ...take }, ...clip }) => {
        const kind = assets.get(asset)?.kind;
        const picture = kind === "audio" ? undefined : { asset };
        const sound = kind === "image" ? undefined : { asset, track: audioTrack, role: "voice" };
        return { ...clip, content: { picture, sound, ...take } };
      }),
    })),
    music: { clips: music ? [musicClip(music, assets, num / den)] : [], volume: 1, muted: false },
    effects: programme.map((spec, index) => ({ id: `effect_${String(index + 1).padStart(3, "0")}`, spec })),
    markers: [],
    output: { ...output, quality },
    issued: { ...issued, effect: programme.length, marker: 0 },
  };
}

function musicClip({ asset, loop, gain, duck, ...music }: Music, assets: Assets, fps: number): object {
  const end = assets.get(asset)?.duration ?? 0;
  const fade = (seconds: number): object | undefined =>
    seconds > 0 ? { frames: seconds * fps, curve: "linear" } : undefined;
  return {
    id: "music",
    content: { sound: { asset, role: "music", loop }, start: 0, end, removed: [], effects: [] },
    start: 0,
    frames: Math.max(1, Math.round(end * fps)),
    openEnded: true,
    volume: gain,
    fadeIn: fade(music.fadeIn),
    fadeOut: fade(music.fadeOut),
    ducking: { amount: duck, attack: music.duckAttack, release: music.duckRelease },
  };
}
