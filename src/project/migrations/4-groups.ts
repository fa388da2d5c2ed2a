/** Format 4 adds sync groups. */
export const GROUPS = `
  -- Each is also an asset, whose id and path are its name. Its members are assets too.
  CREATE TABLE groups (name TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, content TEXT NOT NULL) STRICT;
`;
