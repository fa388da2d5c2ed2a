import { analyse } from "../case.ts";
import { add, caption, effect, on, programmeEffect, withAssetIds } from "../commands.ts";
import { type Call, exportFile, type Fields } from "../server.ts";

export interface Recipe {
  /** Makes the project. Its last change is then undone, so that there is one to redo. */
  build(call: Call): Promise<unknown>;
  /** Files whose transcripts are stored. */
  transcribed: string[];
  /** A plan that names the project's scenes and words. */
  plan: Fields;
  /** A segment cut by the indices of a transcript that a later one replaced. */
  olderWords?: Fields;
  /** A correction to make after opening. */
  furtherCorrection?: Fields;
  /** A batch to make after opening. It uses stored assets, since a new one's id depends on its folder. */
  furtherEdit: Fields[];
  /** Clips that were trimmed or split after they got an effect with a window. */
  trimmed: string[];
}

export async function edit(call: Call, commands: Fields[]): Promise<void> {
  const reply = await call("perform_edit", { operations: await withAssetIds(call, commands) });
  if (!reply.ok) throw new Error(JSON.stringify(reply));
}

const during = (start: number, stop: number): Fields => ({ window: { start, stop } });
const BOX = { x: 0.5, y: 1 / 3, width: 0.5, height: 2 / 3 };

/** Built by commands. beach.mp4 is both analysed and an asset; city.mp4 is only an asset. */
const tracks: Recipe = {
  async build(call) {
    await analyse(call, "beach.mp4");
    await call("organize_assets", {
      import: ["beach.mp4", "city.mp4"],
      bin: "footage",
      tags: ["day 1", "good"],
    });
    await call("organize_assets", { import: ["music.opus"], bin: "sound", tags: ["licensed"] });
    await call("organize_assets", { bin: "empty" });
    await edit(call, [
      add("beach.mp4", { source_start: 1, duration: 2.4 }),
      effect(1, "zoom_effect", { zoom_factor: 1.6, mode: "in" }),
      effect(1, "mirror_flip", { mode: "horizontal", ...during(0.8, 1.6) }),
      add("beach.mp4", { source_start: 2, source_end: 4.4 }),
      effect(2, "speed_change", { speed: 2 }),
      add("beach.mp4", { source_start: 3, duration: 1.4, volume: 0.5 }),
      effect(3, "color_adjust", { brightness: 0.3, ...during(0.6, 1) }),
      effect(3, "fade_out", { duration: 0.4 }),
    ]);
    await edit(call, [
      on(1, "trim", { trim_start: 0.4, ripple: true }),
      on(1, "split", { time: 0.8 }),
      on(2, "trim", { trim_end: 0.2, ripple: true }),
      on(3, "add_transition", { transition: "wipeleft", duration: 0.4 }),
      on(2, "trim_sound", { lead: 0.3 }),
      on(4, "trim_sound", { lag: -0.3 }),
      on(1, "trim_sound", { lag: 0.2 }),
    ]);
    await edit(call, [
      add("city.mp4", { track: 2, start_time: 0.2, duration: 1, region: BOX, fit: "cover" }),
      { type: "set_track", track: 2, mute: true },
      add("photo.png", { track: 3, start_time: 1.4, duration: 1.2 }),
      on(6, "set_keyframes", {
        keyframes: [
          { time: 0, position: [0.2, 0.7], scale: 0.4, opacity: 0.5, easing: "ease_in" },
          { time: 1, position: [0.7, 0.6], scale: 0.8, opacity: 1 },
        ],
      }),
      on(6, "trim", { trim_start: 0.2 }),
      add("bell.opus", { track: 4, start_time: 2.2, source_start: 0.3, duration: 1.2 }),
      on(7, "set_keyframes", {
        keyframes: [
          { time: 0, volume: 0.2 },
          { time: 1, volume: 2 },
        ],
      }),
      { type: "set_track", track: 4, volume: 0.7 },
      caption("Day one", 0.3, 1, {
        position: [0.3, 0.8],
        background_color: [0, 0, 255, 255],
        background_padding: 4,
      }),
      programmeEffect("color_adjust", { saturation: 0, ...during(2, 2.6) }),
      { type: "set_music", asset_id: "music.opus", volume: 0.6, fade_in: 1, fade_out: 0.5 },
    ]);
    await exportFile(call, { output_path: "rough-cut.mp4" });
    await edit(call, [
      on(5, "delete"),
      { type: "set_canvas", width: 96, height: 72, fps: 12, fit: "cover", loudness: -20 },
    ]);
  },
  transcribed: [],
  plan: { segments: [{ scene_id: "beach#0" }] },
  furtherEdit: [
    on(1, "trim", { trim_start: 0.2 }),
    on(6, "trim", { trim_start: -0.2 }),
    on(2, "split", { time: 2.3 }),
    add("city.mp4", { duration: 0.5 }),
    caption("End", 4, 0.5),
  ],
  trimmed: ["clip_001", "clip_004"],
};

/** Built from a plan. speech.opus is analysed, twice, and is not an asset; two files are named beach. */
const speech: Recipe = {
  async build(call) {
    await analyse(call, "beach.mp4", "day2/beach.mp4", "speech.opus");
    await call("correct_transcript", { source: "speech.opus", corrections: [{ from: 2, text: "movie" }] });
    await call("export_analysis", { source: "speech.opus", output_path: "analysis.json" });
    await call("analyze_video", {
      path: "speech.opus",
      profile: "editing",
      language: "en",
      vocabulary: ["Reelwright"],
    });
    await call("correct_transcript", { source: "speech.opus", corrections: [{ from: 29, text: "fine" }] });
    await call("analyze_video", { path: "talk.mkv", profile: "editing", language: "en", audio_track: 1 });
    await call("correct_transcript", {
      source: "talk.mkv",
      corrections: [{ from: 11, to: 12, text: "finest shots" }],
    });
    const plan = {
      segments: [
        { scene_id: "talk#0", words: { from: 8, to: 17 }, remove: [{ from: 13, to: 15 }] },
        {
          scene_id: "beach-2#0",
          remove: [{ start: 0.6, end: 2.2 }],
          transition_in: { type: "fade", duration: 0.3 },
        },
        { source: "talk.mkv", start: 0.5, end: 1.3, audio_track: 0 },
      ],
      overlays: [{ scene_id: "beach#0", start: 2, end: 3, at: 0.5, region: BOX, volume: 0.2 }],
      post_operations: [{ op: "add_subtitles", font_scale: 0.15 }],
      music_bed: {
        source: "music.opus",
        gain: 0.8,
        duck: 0.9,
        duck_attack: 0.1,
        duck_release: 0.2,
        fade_in: 0.3,
        fade_out: 0.6,
      },
      output: { loudness: -18 },
    };
    await edit(call, [{ type: "load_plan", plan }]);
    await edit(call, [on(2, "trim", { trim_end: 0.3, ripple: true }), { type: "delete", clip_id: "music" }]);
  },
  transcribed: ["talk.mkv", "speech.opus"],
  plan: {
    segments: [{ scene_id: "beach-2#0" }, { scene_id: "beach#0" }, { scene_id: "talk#0", start: 0, end: 4 }],
  },
  olderWords: { source: "speech.opus", words: { from: 8, to: 17 } },
  furtherCorrection: { source: "speech.opus", corrections: [{ from: 31, text: "starts" }] },
  furtherEdit: [{ type: "add_clip", scene_id: "talk#0", source_start: 8.4, source_end: 10.2 }],
  trimmed: [],
};

/** No video is on the timeline until the undone change. draft.mp4's asset now stands for final.mp4. */
const undecided: Recipe = {
  async build(call) {
    await analyse(call, "draft.mp4", "final.mp4");
    await call("organize_assets", { import: ["city.mp4"] });
    const [draft] = await withAssetIds(call, [add("draft.mp4", { source_start: 1.5 })]);
    await call("organize_assets", {
      relink: [{ asset_id: draft?.asset_id, path: "final.mp4", allow_different: true }],
    });
    await edit(call, [
      add("photo.png", { duration: 0.5 }),
      add("bell.opus", { track: 2, start_time: 0.2, duration: 0.6 }),
    ]);
    await edit(call, [{ ...draft }]);
  },
  transcribed: [],
  plan: { segments: [{ scene_id: "draft#0" }, { scene_id: "final#0" }] },
  furtherEdit: [add("city.mp4", { duration: 0.6 })],
  trimmed: [],
};

export const PROJECTS: Record<string, Recipe> = { tracks, speech, undecided };
