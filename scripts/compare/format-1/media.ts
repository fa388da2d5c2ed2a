import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ffmpeg } from "../ffmpeg.ts";
import { ROOT } from "../server.ts";

const H264 = "-c:v libx264 -crf 30 -g 20 -pix_fmt yuv420p";
const BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
const OPUS = "-c:a libopus -b:a 12k";

/** The top third shows the frame's number as 8 bars. Below it, a colour brightens to the right. */
function numbered(cb: number, cr: number, fps: number, seconds: number): string {
  const luma = "if(lt(Y,2),16+219*mod(floor(N/pow(2,X)),2),70+14*X)";
  const paint = `geq=lum='${luma}':cb='if(lt(Y,2),128,${cb})':cr='if(lt(Y,2),128,${cr})'`;
  return `-f lavfi -i color=s=8x6:r=${fps}:d=${seconds},format=yuv444p,${paint},scale=128:72:flags=neighbor,setsar=1`;
}

/** It swells again and again, so that a shift in time changes its levels. */
function tone(hertz: number, seconds: number): string {
  return `-f lavfi -i aevalsrc='(0.04+0.4*mod(t,0.7))*sin(2*PI*${hertz}*t)':s=48000:d=${seconds}`;
}

const SPEECH = ["-i", join(ROOT, "fixtures/speech.opus")];

const RECIPES: Record<string, (string | string[])[]> = {
  "beach.mp4": [numbered(100, 180, 10, 5), tone(440, 5), H264, BT709, OPUS],
  "day2/beach.mp4": [numbered(100, 90, 10, 3), tone(550, 3), H264, BT709, OPUS],
  "city.mp4": [numbered(180, 110, 15, 4), tone(660, 4), H264, BT709, OPUS],
  "draft.mp4": [numbered(128, 128, 12, 2), H264, BT709],
  "final.mp4": [numbered(170, 170, 12, 3), H264, BT709],
  // Only its second track has speech.
  "talk.mkv": [
    numbered(80, 140, 10, 12.5),
    tone(880, 2),
    SPEECH,
    "-map 0 -map 1 -map 2",
    H264,
    BT709,
    OPUS,
    "-c:a:1 copy",
  ],
  "photo.png": ["-f lavfi -i color=s=96x96,format=rgb24,geq=r=2*X:g=2*Y:b=90 -frames:v 1"],
  "bell.opus": [tone(1100, 2), OPUS],
  "music.opus": [tone(300, 2.5), OPUS],
};

export async function makeMedia(folder: string): Promise<void> {
  mkdirSync(join(folder, "day2"), { recursive: true });
  for (const [name, recipe] of Object.entries(RECIPES)) {
    await ffmpeg(...recipe, "-strict experimental -fflags +bitexact", [join(folder, name)]);
  }
}
