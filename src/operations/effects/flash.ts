import { blended, solid } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import { eachFrame, lengthOf } from "../../core/time.ts";
import { defineEffect } from "../definition.ts";
import { colour, fraction } from "../fields.ts";
import { frameCount } from "./shared/fields.ts";

export const flash = defineEffect({
  name: "flash",
  summary: "Flashes a colour at the start of the window. With no attack and no decay, holds it throughout.",
  fields: {
    color: colour.default([255, 255, 255]).describe("Red, green and blue, from 0 to 255."),
    peak_alpha: fraction.positive().default(1).describe("How much of the picture it hides at its peak."),
    attack_frames: frameCount.default(2).describe("Frames to rise to the peak."),
    decay_frames: frameCount.default(4).describe("Frames to fall from it."),
  },
  example: { color: [255, 240, 200], peak_alpha: 0.8, decay_frames: 60 },
  follows: "start",
  apply(strip, window, { color, peak_alpha, attack_frames, decay_frames }) {
    const attack = Math.min(attack_frames, lengthOf(window));
    const decay = Math.min(decay_frames, lengthOf(window) - attack);
    const peak = (peak_alpha * (color[3] ?? 255)) / 255;
    const weightAt = (frame: number): number => {
      const age = frame - window.from;
      if (age < attack) return attack > 1 ? (peak * age) / (attack - 1) : peak;
      return decay > 1 ? peak * (1 - (age - attack) / (decay - 1)) : peak;
    };
    const lit = { from: window.from, to: window.from + (attack + decay || lengthOf(window)) };
    return paint(strip, lit, (graph, pad, range) => {
      const light = solid(graph, strip, lengthOf(range), color.slice(0, 3));
      return blended(graph, strip, pad, light, eachFrame(range, weightAt));
    });
  },
});
