import { make } from "../support/media.ts";
import { fileOf, patched } from "./bytes.ts";
import { BEEP_TIMES, card, testKinds } from "./card.ts";

const VFR = "-fps_mode passthrough";
const remuxed = async (name, before, after = "") =>
  make(name, before, "-i", [await card("whole.mov", "-c:a pcm_s16le")], "-c copy", after);

/** The picture and the sound of the card, each opened with options of its own. */
async function apart(name, picture, sound, after = "") {
  const whole = await card("whole.mov", "-c:a pcm_s16le");
  return make(name, picture, "-i", [whole], sound, "-i", [whole], "-map 0:v -map 1:a -c:v copy", after);
}

const held = (name, args) => ({
  make: () => card(name, `${VFR} ${args}`, { before: "select='not(between(n,41,94))'" }),
  shows: (frame) => (frame > 40 && frame < 95 ? 40 : frame),
});

const later = (seconds) => BEEP_TIMES.map((time) => time + seconds);

const subtitled = (name, codecs) => ({
  async make() {
    const subtitles = await fileOf(
      "late.srt",
      "1\n00:00:01,000 --> 00:00:02,000\nA\n\n2\n00:20:00,000 --> 00:30:00,000\nB\n",
    );
    return make(
      name,
      "-i",
      [await card("whole.mov", "-c:a pcm_s16le")],
      "-i",
      [subtitles],
      "-c:v copy",
      codecs,
    );
  },
});

testKinds("clocks", {
  "subtitles that outlast an MP4": subtitled("a.mp4", "-c:a alac -c:s mov_text"),
  "subtitles that outlast a Matroska file": subtitled("a.mkv", "-c:a flac"),
  "a second video track that outlasts the first": {
    make: async () =>
      make(
        "two.mkv",
        "-i",
        [await card("a.mkv", "-c:a flac")],
        "-f lavfi -i color=s=16x16:r=1:d=20",
        "-map 0 -map 1 -c copy -c:v:1 ffv1",
      ),
  },
  "a frame held for seconds": held("held.mp4", ""),
  "a frame held until a keyframe, in Matroska": held("held.mkv", "-c:a flac -force_key_frames 3.8"),
  "dropped frames": {
    make: () => card("dropped.mp4", VFR, { before: "select='not(eq(mod(n,7),3))'" }),
    shows: (frame) => (frame % 7 === 3 ? frame - 1 : frame),
  },
  "jittering timestamps": {
    make: () =>
      card("jitter.mp4", `${VFR} -enc_time_base:v 1/90000`, {
        before: "settb=1/90000,setpts=PTS+700*sin(N)",
      }),
  },
  "no duration": { make: () => card("live.mkv", "-c:a flac -live 1") },
  "a false duration": {
    make: async () =>
      patched(await card("long.mp4"), "mvhd", (bytes, at) => bytes.writeUInt32BE(9e7, at + 20)),
  },
  "a false rate": { make: () => card("rate.mkv", "-c:a flac -bsf:v h264_metadata=tick_rate=2000") },
  fragments: { make: () => card("parts.mp4", "-movflags frag_keyframe+empty_moov+delay_moov"), copies: true },
  "a clock that starts at an hour": {
    make: () => remuxed("late.mkv", "", "-output_ts_offset 3600"),
    copies: true,
  },
  "an edit list that hides the start": {
    make: () => remuxed("trimmed.mov", "-ss 0.4"),
    duration: 5.6,
    shows: (frame) => frame + 10,
    beeps: later(-0.4),
    copies: true,
  },
  "a picture that starts late": {
    make: () => apart("late.mov", "-itsoffset 0.4", "", "-c:a copy"),
    duration: 6.4,
    shows: (frame) => Math.max(0, frame - 10),
  },
  "a picture that ends early": {
    make: () => card("short.mp4", "", { before: "trim=end_frame=60" }),
    shows: (frame) => Math.min(frame, 59),
  },
  "sound that starts late": {
    make: () => card("late.mkv", "-c:a flac -af atrim=start=2"),
    beeps: BEEP_TIMES.slice(2),
  },
  "sound that ends early": {
    make: () => card("early.mp4", "-af atrim=end=2"),
    beeps: BEEP_TIMES.slice(0, 2),
  },
  "sound with a gap": {
    make: () => card("gap.mkv", "-c:a pcm_s16le -af aselect=not(between(t\\,0.9\\,4.5))"),
    beeps: [0.5, 4.9],
  },
});
