import { copyFileSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { codesOf, connect } from "../support/client.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import { colourGap, ffprobe, framesOf } from "../support/media.ts";
import { soundOf } from "../support/sound.ts";

const SAMPLE = join(ROOT, "fixtures/sample.mp4");
const spoken = JSON.parse(readFileSync(join(ROOT, "fixtures/speech.json"), "utf8"));
const plain = (text) => text.toLowerCase().replace(/[^a-z ]/g, "");

const path = join(scratchFolder(), "trip.mp4");
copyFileSync(SAMPLE, path);
const server = await connect();

describe("the main job", () => {
  it("analyses footage, with progress, and says how to get captions", async () => {
    const progress = [];
    const analysis = await server.call(
      "analyze_video",
      { path },
      { onprogress: (step) => progress.push(step.progress) },
    );
    expect(analysis).toMatchObject({
      source: path,
      fps: 30,
      width: 960,
      height: 540,
      scenes: 3,
      cached: false,
    });
    expect(analysis.duration).toBeCloseTo(Number((await ffprobe(path)).video.duration), 2);
    expect(analysis.analyzers).toContainEqual({
      analyzer: "audio_to_text",
      status: "completed",
      reason: null,
    });
    expect(analysis.warnings.filter(({ field }) => field === "captions")).toMatchObject([
      { message: expect.stringContaining("ollama pull") },
    ]);
    expect(progress.length).toBeGreaterThan(1);
    expect(progress).toEqual([...new Set(progress)].sort((a, b) => a - b));
  });

  it("shows a catalog with speech and keyframes", async () => {
    const { content, structuredContent } = await server.raw("build_catalog");
    const { scenes } = JSON.parse(content[0].text);
    expect(scenes.map(({ id }) => id)).toEqual(["trip#0", "trip#1", "trip#2"]);
    expect(plain(scenes.map(({ transcript }) => transcript).join(" "))).toBe(plain(spoken.text));
    expect(scenes[1]).toMatchObject({
      source: path,
      start: scenes[0].end,
      shot_type: null,
      has_speech: true,
    });
    expect(content.slice(1).map((block) => block.text ?? block.mimeType)).toEqual(
      scenes.flatMap(({ id }) => [`scene ${id}:`, "image/jpeg"]),
    );
    expect(structuredContent).toBeUndefined();
  });

  it("repairs a faulty plan and renders it as predicted", async () => {
    const plan = {
      segments: [
        {
          scene_id: "trip#2",
          end: 99,
          operations: [{ op: "fade", mode: "in", duration: 0.3, window: { start: -1, stop: null } }],
          transition_in: null,
        },
        {
          scene_id: "trip#1",
          operations: [{ op: "resize", width: 480, height: null }],
          transition_in: { type: "fade", duration: 0.3, audio: true },
        },
      ],
      post_operations: [{ op: "resize", width: 320 }],
    };
    expect(codesOf(await server.call("validate_edit", { plan }))).toEqual([
      "segment_end_exceeds_source",
      "window_negative",
    ]);
    const { edit, repairs } = await server.call("repair_edit", { plan });
    expect(repairs.map(({ code }) => code)).toEqual([
      "segment_end_exceeds_source",
      "window_negative",
      "concat_mismatch",
    ]);
    const checked = await server.call("validate_edit", { plan: edit });
    expect(checked).toMatchObject({ valid: true, errors: [], output: { width: 320, height: 180, fps: 30 } });

    const { output_path, output } = await server.call("run_edit", { plan, output_path: "cuts/first.mov" });
    expect(output_path).toBe(join(server.cwd, "cuts/first.mp4"));
    expect(output).toMatchObject(checked.output);
    const frames = await framesOf(output_path);
    expect(frames).toHaveLength(checked.output.frames);
    expect(frames[0].mean).toBe(0);
    expect(colourGap(frames[30].at(160, 2), [12, 19, 58])).toBeLessThan(12);
    expect(colourGap(frames.at(-1).at(160, 2), [50, 157, 225])).toBeLessThan(12);
    expect((await soundOf(output_path)).seconds).toBeCloseTo(output.duration, 1);

    const { sentences } = await server.call("get_transcript", { source: output_path });
    expect(plain(sentences.map(({ text }) => text).join(" "))).toBe(
      "then we add music and share it with our friends we keep the best moments and throw the rest away",
    );
  });

  it("does no work for a repeat, after a restart, or under a new name", async () => {
    const later = await connect({ env: { REELWRIGHT_HOME: server.home } });
    expect((await later.call("validate_edit", { plan: { segments: [{ scene_id: "trip#1" }] } })).valid).toBe(
      true,
    );
    expect(await later.call("analyze_video", { path })).toMatchObject({ cached: true, scenes: 3 });
    const renamed = join(path, "../holiday.mp4");
    renameSync(path, renamed);
    expect(await later.call("analyze_video", { path: renamed })).toMatchObject({ cached: true });
    const { scenes, warnings } = await later.call("build_catalog");
    expect(scenes.map(({ id }) => id)).toEqual(["holiday#0", "holiday#1", "holiday#2"]);
    expect(warnings).toBeUndefined();
    const { edit } = await later.call("repair_edit", { plan: { segments: [{ scene_id: "trip#1" }] } });
    expect(edit.segments).toMatchObject([{ source: renamed, start: scenes[1].start, end: scenes[1].end }]);
  });
});
