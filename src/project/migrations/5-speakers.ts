/** Format 5 keeps who speaks when, with the names and corrections that the user gave. */
export const SPEAKERS = `
  ALTER TABLE transcripts ADD speakers TEXT NOT NULL
    DEFAULT '{"turns":null,"count":null,"corrections":[],"names":{}}';
`;
