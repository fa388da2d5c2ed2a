import { analyse, type Case, EDITORS, type Exports, exportAll, grouped, SUBTITLES } from "./case.ts";
import { add, caption, effect, on, programmeEffect, withAssetIds } from "./commands.ts";
import { MEDIA_FILES } from "./media.ts";
import { LOADED_PLANS } from "./plans.ts";
import type { Fields } from "./server.ts";

type Batches = Fields[][];

const VIDEO: Exports = { "out.mp4": {} };
const BOX = { x: 0.05, y: 0.1, width: 0.4, height: 0.5 };
const A = add("a30.mp4", { source_start: 1, duration: 1.5 });
const B = add("b25.mp4", { source_start: 1, source_end: 2.4 });
const C = add("ntsc.mov", { source_start: 0.7, duration: 1 });
const ZOOM = effect(1, "zoom_effect", { zoom_factor: 2, mode: "in" });
const FLIP = effect(1, "mirror_flip", { mode: "vertical", window: { start: 0.4, stop: 1 } });
const LAYERED = [
  A,
  B,
  C,
  add("logo.png", { track: 2, start_time: 3, duration: 0.6 }),
  caption("Late", 3.1, 0.5),
];
const music = (file: string, fields: Fields = {}): Fields => ({
  type: "set_music",
  asset_id: file,
  ...fields,
});

/** Exported as a video and for other editors. */
const EXCHANGED: Record<string, Batches> = {
  "mixed rates": [
    [
      A,
      B,
      C,
      add("portrait.mp4", { duration: 0.5 }),
      add("silent60.mp4", { duration: 0.5 }),
      add("photo.jpg", { duration: 0.5 }),
    ],
  ],
  "tracks and gaps": [
    [A, { ...B, start_time: 2 }, { ...C, track: 2, start_time: 1, region: BOX, volume: 0.5 }],
    [
      add("tone.wav", { track: 3, start_time: 0.4, duration: 3.5 }),
      add("logo.png", { track: 4, duration: 1 }),
    ],
    [
      { type: "set_track", track: 3, volume: 0.4 },
      { type: "set_track", track: 2, mute: true },
    ],
  ],
  transitions: [
    [
      A,
      B,
      C,
      on(2, "add_transition"),
      on(3, "add_transition", { transition: "slideup", duration: 0.3, audio: false }),
    ],
  ],
  "J and L cuts": [
    [
      A,
      B,
      C,
      on(2, "trim_sound", { lead: 0.5, lag: 0.4 }),
      on(1, "trim_sound", { lag: -0.5 }),
      on(3, "trim_sound", { lead: -0.2 }),
    ],
  ],
  "speed then trim and split": [
    [add("a30.mp4"), effect(1, "speed_change", { speed: 1.5 }), FLIP],
    [
      on(1, "trim", { trim_start: 0.3, trim_end: 0.4 }),
      on(1, "split", { time: 1.1 }),
      on(2, "move", { start_time: 1.3 }),
    ],
  ],
  keyframes: [
    [
      A,
      { ...B, track: 2 },
      on(2, "set_keyframes", {
        keyframes: [
          { time: 0, position: [0.2, 0.3], scale: 0.3, opacity: 0.2, volume: 0, easing: "ease_in_out" },
          { time: 1.2, position: [0.7, 0.6], scale: 0.8, opacity: 1, volume: 1 },
        ],
      }),
    ],
    [on(2, "split", { time: 0.6 }), on(2, "trim", { trim_start: 0.2 })],
  ],
  "captions and music": [
    [
      A,
      B,
      caption("One", 0.2, 1, { animation: "slide" }),
      caption("Two", 1, 1.5, { style: "outline", position: [0.5, 0.2] }),
    ],
    [music("jingle.wav", { volume: 0.6, fade_in: 0.4, fade_out: 0.8 })],
  ],
};

const TIMELINES: Record<string, Batches> = {
  "split with effects": [[A, ZOOM, FLIP], [on(1, "split", { time: 0.7 })]],
  "trim with effects": [
    [A, ZOOM, FLIP],
    [
      on(1, "trim", { trim_start: 0.5, new_duration: 0.8 }),
      effect(1, "vignette", { window: { start: 0.1, stop: 0.4 } }),
    ],
  ],
  "extend with effects": [
    [{ ...A, start_time: 0.5 }, ZOOM, FLIP],
    [on(1, "trim", { trim_start: -0.5, trim_end: -0.6 })],
  ],
  "slow motion and freeze": [
    [
      B,
      A,
      effect(1, "speed_change", { speed: 0.8 }, { ripple: true }),
      effect(2, "freeze_frame", { timestamp: 0.5, duration: 0.4 }),
    ],
    [on(2, "trim", { trim_end: 0.6 }), on(1, "trim_sound", { lag: 0.3 })],
  ],
  "fades stay on the ends": [
    [
      A,
      { ...B, track: 2 },
      effect(2, "fade_in", { duration: 0.4 }),
      effect(2, "fade_out", { duration: 0.3, curve: "linear" }),
      effect(1, "fade", { mode: "out" }),
    ],
    [on(2, "trim", { trim_start: 0.2, trim_end: 0.2 }), on(1, "trim", { trim_end: 0.2 })],
  ],
  remove_effect: [
    [
      A,
      B,
      ZOOM,
      FLIP,
      effect(1, "speed_change", { speed: 2 }, { ripple: true }),
      programmeEffect("vignette", {}),
    ],
    [
      on(1, "remove_effect", { effect: "speed_change", ripple: true }),
      on(1, "remove_effect", { index: 0 }),
      { type: "remove_effect", effect: "vignette" },
    ],
  ],
  "size effects and fits": [
    [A, add("portrait.mp4", { duration: 0.6, fit: "blur" }), C, effect(1, "crop", { width: 0.4, height: 1 })],
    [on(3, "set_clip", { fit: "cover", mute: true }), on(1, "set_clip", { region: BOX, volume: 2 })],
  ],
  "remove_transition and move": [
    [A, B, C, on(2, "add_transition"), on(3, "add_transition")],
    [on(2, "remove_transition"), on(3, "move", { track: 2, start_time: 0.2 })],
  ],
  "trim and split beside a transition": [
    [A, B, on(2, "add_transition", { duration: 0.4 })],
    [on(1, "trim", { trim_end: 0.2, ripple: true }), on(2, "split", { time: 1.8 })],
  ],
  "ripple one track": [
    LAYERED,
    [
      on(1, "trim", { new_duration: 1, ripple: true }),
      on(2, "delete", { ripple: true }),
      { ...B, start_time: 0, ripple: true },
    ],
  ],
  "ripple all tracks": [
    LAYERED,
    [on(2, "delete", { all_tracks: true }), on(3, "add_transition", { duration: 0.3, all_tracks: true })],
  ],
  "delete caption and music": [
    [A, caption("Gone", 0, 1), caption("Kept", 0.5, 1), music("beat.flac")],
    [
      { type: "delete", clip_id: "caption_001" },
      { type: "delete", clip_id: "music" },
    ],
  ],
  "programme effects": [
    [
      A,
      B,
      caption("Sharp", 1, 1),
      programmeEffect("pixelate", { block_size: 8, window: { start: 1, stop: 2 } }),
      programmeEffect("fade_out", { duration: 0.5 }),
    ],
  ],
  "programme size and time": [
    [
      A,
      B,
      caption("Fast", 0.5, 0.7),
      programmeEffect("speed_change", { speed: 2 }),
      programmeEffect("crop", { width: 0.6, height: 1 }),
    ],
  ],
  "canvas first": [
    [{ type: "set_canvas", width: 90, height: 160, fps: 24, fit: "cover", loudness: -16 }, A, B],
  ],
  "canvas changed later": [
    [A, B, FLIP, on(2, "add_transition"), caption("Hi", 0.5, 1)],
    [{ type: "set_canvas", width: 120, height: 120, fps: 12.5, fit: "blur" }],
  ],
  "canvas decided late": [
    [add("photo.jpg", { duration: 0.55 }), add("tone.wav", { track: 2, duration: 1.01 })],
    [B],
  ],
  "second audio track": [
    [add("tracks.mkv", { duration: 1, audio_track: 1 }), music("jingle.wav", { loop: false })],
  ],
  "refused batches": [
    [A, B],
    [on(1, "trim", { trim_end: 0.2 }), { ...C, start_time: 1 }],
    [on(9, "delete")],
    [add("asset_00000000")],
    [on(1, "trim", { trim_start: -5 })],
    [on(1, "split", { time: 9 })],
    [on(1, "add_transition")],
    [on(2, "add_transition", { duration: 9 })],
    [on(2, "trim_sound", { lead: 3 })],
    [effect(1, "blurr")],
    [effect(1, "crop", { width: 4000, height: 50 })],
    [on(1, "remove_effect", { index: 2 })],
    [music("photo.jpg")],
    [{ type: "explode" }],
  ],
  empty: [],
};

const CODECS: Exports = {
  "hevc.mp4": { codec: "hevc" },
  "small.mp4": { width: 80, quality: "draft" },
  "bitrate.mp4": { bitrate: "200k" },
  "prores.mov": {},
  "h264.mov": { codec: "h264" },
  "out.webm": {},
  "out.gif": {},
  "refused.webm": { codec: "prores" },
};

const SPOKEN: Batches = [
  [
    { type: "add_clip", scene_id: "talk#0", source_start: 0.3, source_end: 7.2 },
    effect(1, "silence_removal"),
  ],
  [
    on(1, "split", { time: 2 }),
    on(1, "trim", { trim_start: 0.6, ripple: true }),
    add("voice.opus", { track: 2, start_time: 5.5, source_start: 8.5, duration: 1.6 }),
  ],
  [
    programmeEffect("add_subtitles", { font_scale: 0.12 }),
    caption("Title", 0, 1, { position: [0.5, 0.2] }),
    music("beat.flac", { duck: 0.7 }),
  ],
];

function edited(batches: Batches, exports: Exports, ...analysed: string[]): Case {
  return async (context) => {
    await analyse(context.prepare, ...analysed);
    for (const batch of batches) {
      await context.call("perform_edit", { operations: await withAssetIds(context.prepare, batch) });
    }
    await context.call("inspect_timeline");
    await exportAll(context, exports);
  };
}

export const TIMELINE_CASES: Record<string, Case> = {
  ...grouped("timeline", EXCHANGED, (batches) => edited(batches, { ...VIDEO, ...EDITORS })),
  ...grouped("timeline", TIMELINES, (batches) => edited(batches, VIDEO)),
  ...grouped("load_plan", LOADED_PLANS, (plan) => edited([[{ type: "load_plan", plan }]], VIDEO)),
  "load_plan/then edited": edited(
    [
      [{ type: "load_plan", plan: LOADED_PLANS["removed ranges"] }],
      [on(1, "trim", { trim_start: 0.2 }), on(1, "split", { time: 1 })],
    ],
    { ...VIDEO, ...EDITORS },
  ),
  "timeline/codecs": edited([[A, caption("Hi", 0.2, 0.6)]], CODECS),
  "timeline/speech": edited(SPOKEN, { ...VIDEO, ...SUBTITLES, ...EDITORS }, "talk.mp4"),
  "timeline/other tools": async ({ call, prepare }) => {
    await call("organize_assets", { import: [...MEDIA_FILES, "missing.mp4"], bin: "all", tags: ["raw"] });
    for (const path of ["tracks.mkv", "logo.png", "beat.flac"]) await call("inspect_media", { path });
    const operations = await withAssetIds(prepare, [A, B]);
    await call("propose_edit", { operations });
    await call("perform_edit", { operations, expected_revision: 0 });
    await call("perform_edit", { operations, expected_revision: 0 });
    await call("add_caption", {
      text: "Hi",
      start_time: 1,
      duration: 1,
      font_size: 16,
      anchor: "bottom_center",
    });
    await call("inspect_frame", { time: 1.6 });
    await call("inspect_project");
  },
};
