/** Format 3 keeps translations, and the spellings that corrections replaced, so that those can be reset. */
export const TRANSLATIONS = `
  ALTER TABLE transcripts ADD uncorrected TEXT NOT NULL DEFAULT 'null';
  ALTER TABLE transcripts ADD translations TEXT NOT NULL DEFAULT '{}';
`;
