import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

export async function hashFile(path: string, signal?: AbortSignal): Promise<{ hash: string; bytes: number }> {
  const hash = createHash("sha256");
  const file = createReadStream(path, { highWaterMark: 2 ** 20, signal });
  for await (const chunk of file) hash.update(chunk);
  return { hash: hash.digest("hex"), bytes: file.bytesRead };
}
