/** What one reply may hold, so that every client shows all of it. */
export const BUDGET = { images: 12, imageSide: 768, bytes: 1_000_000, tokens: 20_000 } as const;

/** A picture in a reply. Its data is a JPEG in base64. */
export interface Image {
  label: string;
  data: string;
}

/** The most that a picture of `imageSide` squared costs. */
export const TOKENS_PER_IMAGE = Math.ceil(BUDGET.imageSide ** 2 / 750);

/** A cautious estimate: JSON, with its numbers and paths, takes more tokens than prose. */
export function tokensIn(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value) ?? "") / 3.2);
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
