import { execa } from "execa";

/** Runs FFmpeg and gives its stdout. A string is split at spaces; an array's items stay whole. */
export async function ffmpeg(...parts: (string | string[])[]): Promise<Buffer> {
  const args = parts.flatMap((part) => (typeof part === "string" ? part.split(" ") : part));
  const program = process.env.REELWRIGHT_FFMPEG ?? "ffmpeg";
  const { stdout } = await execa(program, ["-v", "error", "-y", ...args], { encoding: "buffer" });
  return Buffer.from(stdout);
}
