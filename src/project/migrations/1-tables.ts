/** The tables of format 1. */
export const TABLES = `
  -- The scenes that ids refer to, as first found for a content.
  CREATE TABLE scenes (fingerprint TEXT PRIMARY KEY, rate TEXT NOT NULL, shots TEXT NOT NULL) STRICT;

  -- A label is the part of a scene id before the '#'.
  CREATE TABLE footage (
    label TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL REFERENCES scenes,
    audio_track INTEGER,
    working_position INTEGER
  ) STRICT;
  CREATE INDEX footage_by_path ON footage (path);
  CREATE INDEX footage_by_content ON footage (fingerprint);

  -- Every transcript that was ever shown. Each has word indices of its own.
  CREATE TABLE transcripts (
    id INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    stream INTEGER NOT NULL,
    path TEXT NOT NULL,
    model TEXT NOT NULL,
    hints TEXT NOT NULL,
    language TEXT,
    first_word INTEGER NOT NULL,
    word_count INTEGER NOT NULL,
    chosen INTEGER NOT NULL,
    edition INTEGER NOT NULL,
    words TEXT NOT NULL
  ) STRICT;
  CREATE INDEX transcripts_by_content ON transcripts (fingerprint);

  CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    status TEXT NOT NULL,
    progress REAL NOT NULL,
    eta_seconds REAL,
    activity TEXT,
    created_at INTEGER NOT NULL,
    owner_pid INTEGER NOT NULL,
    lease_until INTEGER NOT NULL,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    outcome TEXT
  ) STRICT;

  -- Assets are never deleted, so every timeline in the history can be played.
  CREATE TABLE assets (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    kind TEXT NOT NULL,
    duration REAL NOT NULL,
    bin TEXT,
    tags TEXT NOT NULL
  ) STRICT;
  CREATE INDEX assets_by_content ON assets (fingerprint);
  CREATE TABLE bins (name TEXT PRIMARY KEY) STRICT;

  -- The timeline as each change left it. Undo and redo move the head's position, and raise its revision.
  CREATE TABLE changes (
    position INTEGER PRIMARY KEY,
    made_at INTEGER NOT NULL,
    summary TEXT NOT NULL,
    timeline TEXT NOT NULL
  ) STRICT;
  CREATE TABLE head (revision INTEGER NOT NULL, position INTEGER NOT NULL) STRICT;
  INSERT INTO head VALUES (0, 0);

  CREATE TABLE exports (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    frames INTEGER NOT NULL
  ) STRICT;
`;
