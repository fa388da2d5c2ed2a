/** Codex drops the middle of a text past about 48 kB, and Claude Code puts one over 50,000 characters in a file. */
const TEXT_BYTES = 40_000;
/** Claude Code's limit on a reply's text and images together. */
const CLIENT_TOKENS = 25_000;
/** JSON, with its numbers and paths, takes more tokens than prose. A table of numbers takes the most. */
const BYTES_PER_TOKEN = { usual: 3.2, least: 2 };

/** What one reply may hold, so that every client shows all of it. */
export const BUDGET = {
  images: 12,
  imageSide: 768,
  bytes: 1_000_000,
  /** All of its text, as `tokensIn` counts. */
  tokens: TEXT_BYTES / BYTES_PER_TOKEN.usual,
  /** Claude Code cuts an error reply at about 11,000 characters. */
  errorBytes: 10_000,
} as const;

/** A picture in a reply. Its data is a JPEG in base64. */
export interface Image {
  label: string;
  data: string;
}

/** Claude counts a token for every 750 pixels. */
const TOKENS_FOR_ALL_IMAGES = BUDGET.images * Math.ceil(BUDGET.imageSide ** 2 / 750);
const TEXT_BYTES_BESIDE_ALL_IMAGES = (CLIENT_TOKENS - TOKENS_FOR_ALL_IMAGES) * BYTES_PER_TOKEN.least;

/** What each image takes from `BUDGET.tokens`. It is less than an image costs, as text alone leaves room. */
export const TOKENS_PER_IMAGE = Math.ceil(
  (TEXT_BYTES - TEXT_BYTES_BESIDE_ALL_IMAGES) / BYTES_PER_TOKEN.usual / BUDGET.images,
);

/** A value's size as JSON. */
export function bytesIn(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? "");
}

export function tokensIn(value: unknown): number {
  return Math.ceil(bytesIn(value) / BYTES_PER_TOKEN.usual);
}

/** How many bytes of text a reply with this many images may hold. */
export function textBytesBeside(images: number): number {
  return Math.floor((BUDGET.tokens - images * TOKENS_PER_IMAGE) * BYTES_PER_TOKEN.usual);
}

/** How many of the first items fit in `tokens`. At least one does. */
export function countWithin(items: readonly unknown[], tokens: number): number {
  let used = 0;
  const over = items.findIndex((item) => {
    used += tokensIn(item) + 1;
    return used > tokens;
  });
  return over < 0 ? items.length : Math.max(1, over);
}

/** Cuts text to at most `length` characters, at a space if there is one near. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  return length === 0 ? "" : `${text.slice(0, length - 1).replace(/\s+\S{0,20}$|[\ud800-\udbff]$/, "")}…`;
}
