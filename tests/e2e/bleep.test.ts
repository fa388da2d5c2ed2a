import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { codesOf, connect } from "../support/client.ts";
import { ffmpeg, H264, make } from "../support/media.ts";
import { soundOf } from "../support/sound.ts";
import { spokenFixture } from "../support/speech.ts";

const server = await connect();
const talk = ({ file }) =>
  make("talk.mp4", "-f lavfi -i color=s=320x180:r=30 -i", [file], `-shortest ${H264}`);

const truth = spokenFixture("speech");
const source = await talk(truth);
const { words } = await server.call("get_transcript", { source, words: true });
const isSecret = ({ text }) => text.includes("moments");
const index = words.findIndex(isSecret);
const secret = truth.words.find(isSecret);
const bleep = { op: "bleep", words: [{ from: index, to: index }] };

const heard = async (plan) => soundOf((await server.render(plan)).output_path);

async function subtitles(plan) {
  const output_path = join(server.cwd, `${crypto.randomUUID()}.srt`);
  const { job_id } = await server.call("prepare_export", { plan, output_path });
  if (job_id) await server.call("inspect_export_progress", { job_id, wait_seconds: 120 });
  return readFileSync(output_path, "utf8").replaceAll(/\n\n.*\n.*\n|\n/g, " ");
}

/** From the first to the last 20 ms that hold a steady 1 kHz and nothing else. */
function toneIn(sound) {
  const starts = Array.from({ length: Math.floor(sound.seconds * 100) - 2 }, (_, tick) => tick / 100).filter(
    (start) => {
      const { pitch, peak, level } = sound.between(start, start + 0.02);
      return Math.abs(pitch - 1000) <= 50 && level > 0.01 && peak < 1.1 * level;
    },
  );
  return { start: starts[0], end: starts.at(-1) + 0.02 };
}

it("covers the whole word with a tone of the voice's level, and nothing else", async () => {
  const [plain, bleeped] = [
    await soundOf(source),
    await heard({ segments: [{ source, operations: [bleep] }] }),
  ];
  const { start, end } = toneIn(bleeped);
  expect(secret.start - start).toSatisfy((lead) => lead >= 0 && lead < 0.15);
  expect(end - secret.end).toSatisfy((tail) => tail >= 0 && tail < 0.15);
  const gain = (from, to) => bleeped.between(from, to).level / plain.between(from, to).level;
  expect(gain(start, end)).toSatisfy((ratio) => ratio > 0.5 && ratio < 1);
  expect([gain(0, start - 0.02), gain(end + 0.02, 9)]).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
});

it("silences only the voice, so another track plays on", async () => {
  const hum = await make("hum.wav", "-f lavfi -i aevalsrc=0.1*sin(2*PI*200*t):d=8");
  const sound = await heard({
    segments: [{ source }],
    overlays: [{ source: hum, at: 0, role: "music" }],
    post_operations: [{ ...bleep, sound: "silence" }],
  });
  const { pitch, peak, level } = sound.between(secret.start, secret.end);
  expect([Math.abs(pitch - 200) < 5, peak / level < 1.05]).toEqual([true, true]);
});

it("stays on its word through cuts and a change of speed, in any order", async () => {
  const segment = { source, remove: [{ start: 1, end: 2 }] };
  const faster = { op: "speed_change", speed: 2 };
  for (const plan of [
    { segments: [{ ...segment, operations: [bleep, faster] }] },
    { segments: [{ ...segment, operations: [faster] }], post_operations: [bleep] },
  ]) {
    const { start, end } = toneIn(await heard(plan));
    expect([start, end].map((time) => Math.round(time * 10))).toEqual(
      [secret.start - 0.05, secret.end + 0.05].map((time) => expect.closeTo((time - 1) * 5, -0.4)),
    );
  }
});

it("is no silence to silence_removal", async () => {
  const tighten = { op: "silence_removal", min_silence_duration: 0.1, padding: 0 };
  const cuts = async (...operations) =>
    (await server.call("validate_edit", { plan: { segments: [{ source, operations }] } })).removed;
  expect(await cuts({ ...bleep, sound: "silence" }, tighten)).toEqual(await cuts(tighten));
});

it("masks burned subtitles, even those that were added before it", async () => {
  const burn = { op: "add_subtitles" };
  const pictureOf = async (operations, post_operations = []) => {
    const plan = {
      segments: [{ source, start: secret.start - 0.5, duration: 1.5, operations }],
      post_operations,
    };
    return String(await ffmpeg("-i", [(await server.render(plan)).output_path], "-an -f md5 -"));
  };
  const masked = await pictureOf([bleep, burn]);
  expect(await pictureOf([burn])).not.toBe(masked);
  expect(await pictureOf([burn, bleep])).toBe(masked);
  expect(await pictureOf([burn], [bleep])).toBe(masked);
});

it("masks subtitle files, only in the clip that it is on", async () => {
  const text = await subtitles({ segments: [{ source, operations: [bleep] }, { source }] });
  expect(text.match(/the best \S+ and/g)).toEqual(["the best **** and", "the best moments and"]);
});

it("works on the timeline, and survives a split inside the word", async () => {
  const { assets } = await server.call("organize_assets", { import: source });
  const reply = await server.call("perform_edit", {
    operations: [
      { type: "add_clip", asset_id: assets[0].id },
      { type: "add_effect", effect: "bleep", params: { words: bleep.words } },
      { type: "split", clip_id: "clip_001", time: (secret.start + secret.end) / 2 },
    ],
  });
  expect(reply.errors ?? []).toEqual([]);
  expect(await subtitles("timeline")).toContain("the best **** and");
  const { start, end } = toneIn(await heard("timeline"));
  expect([start <= secret.start, end >= secret.end]).toEqual([true, true]);
});

it("asks whose words are meant when two files have them", async () => {
  const segments = [{ source }, { source: await talk(spokenFixture("speech-numbers")) }];
  const plan = (fields) => ({ segments, post_operations: [{ ...bleep, ...fields }] });
  expect(codesOf(await server.call("validate_edit", { plan: plan({}) }))).toEqual(["invalid_arguments"]);
  expect((await subtitles(plan({ source }))).match(/\S+ \*+/g)).toEqual(["best ****"]);
});

it("refuses a word that does not exist, and warns of one that is not heard", async () => {
  const check = (segment) => server.call("validate_edit", { plan: { segments: [{ source, ...segment }] } });
  const beyond = { ...bleep, words: [{ from: 2, to: 900 }] };
  expect(codesOf(await check({ operations: [beyond] }))).toEqual(["word_out_of_range"]);
  expect((await check({ end: 3.5, operations: [bleep] })).warnings).toMatchObject([
    { code: "word_not_in_edit" },
  ]);
});
