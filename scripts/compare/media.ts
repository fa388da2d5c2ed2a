import { mkdirSync, realpathSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ffmpeg } from "./ffmpeg.ts";
import { ROOT } from "./server.ts";

/** Fixed, since replies and exported files hold its path. */
export const MEDIA: string = join(realpathSync(tmpdir()), "reelwright-compare");

const H264 = "-c:v libx264 -preset veryfast -threads 1 -g 15 -pix_fmt yuv420p -c:a aac -shortest";
const BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

const lavfi = (graph: string): string => `-f lavfi -i ${graph}`;
const fixture = (name: string): string[] => ["-i", join(ROOT, "fixtures", name)];

/** It swells and restarts each second, so that a shift in time changes its levels. */
function tone(hertz: number, rate = 48000): string {
  return lavfi(`aevalsrc='(0.05+0.3*mod(t,1))*sin(2*PI*${hertz}*t)|0.1*sin(PI*${hertz}*t)':s=${rate}:d=4`);
}

/** FFmpeg's arguments for each file. */
const RECIPES: Record<string, (string | string[])[]> = {
  "a30.mp4": [lavfi("testsrc2=s=160x90:r=30:d=4"), tone(440), H264, BT709],
  "b25.mp4": [lavfi("testsrc=s=160x90:r=25:d=4"), tone(660, 44100), H264, BT709],
  "ntsc.mov": [lavfi("testsrc2=s=128x96:r=30000/1001:d=4,hue=h=120"), tone(330), H264, "-ac 1"],
  "portrait.mp4": [lavfi("testsrc=s=90x160:r=24:d=4"), tone(550), H264, BT709],
  "silent60.mp4": [lavfi("testsrc2=s=320x180:r=60:d=3,negate"), H264, BT709],
  "tracks.mkv": [lavfi("testsrc=s=160x90:r=30:d=4"), tone(220), tone(880), "-map 0 -map 1 -map 2", H264],
  "photo.jpg": [lavfi("testsrc2=s=240x180"), "-frames:v 1"],
  "logo.png": [lavfi("color=s=48x48,format=rgba,geq=r=255:g=5*Y:b=0:a=5*X"), "-frames:v 1"],
  "tone.wav": [tone(990)],
  "beat.flac": [lavfi("aevalsrc='0.7*exp(-25*mod(t,0.5))*sin(2*PI*90*t)+0.05*sin(2*PI*262*t)':d=10")],
  "jingle.wav": [tone(1320), "-t 1.3"],
  "voice.opus": [fixture("speech.opus"), "-c copy"],
  "talk.mp4": [lavfi("testsrc2=s=160x90:r=15:d=12.5"), fixture("speech.opus"), H264, BT709],
  "hesitant.mp4": [lavfi("testsrc=s=160x90:r=10:d=14"), fixture("speech-hesitant.opus"), H264, BT709],
  "sample.mp4": [fixture("sample.mp4"), "-vf scale=160:90", H264],
};

export const MEDIA_FILES: string[] = Object.keys(RECIPES);

export async function makeMedia(): Promise<void> {
  mkdirSync(MEDIA, { recursive: true });
  for (const [name, recipe] of Object.entries(RECIPES)) {
    // Another recording may be reading the file.
    const draft = join(MEDIA, `.${process.pid}-${name}`);
    await ffmpeg(...recipe, "-fflags +bitexact -flags +bitexact", [draft]);
    renameSync(draft, join(MEDIA, name));
  }
}
