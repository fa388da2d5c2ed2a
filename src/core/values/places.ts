import { isRecord } from "../json.ts";
import type { Kind } from "./kind.ts";
import { numbersIn, pairsIn, plainText } from "./numbers.ts";

/** A position that is given by name lies this far inside the frame's edge. */
const ACROSS = { left: 0.05, center: 0.5, right: 0.95 };
const DOWN = { top: 0.05, center: 0.5, bottom: 0.95 };

interface Place {
  across: keyof typeof ACROSS;
  down: keyof typeof DOWN;
}

/** "top left", "left-top", "upperRight", "bottom" or ["center", "top"]. */
function placeNamed(typed: unknown): Place | undefined {
  const text = plainText(Array.isArray(typed) && typed.length === 2 ? typed.join(" ") : typed)
    .replace(/[\s,_-]|corner/g, "")
    .replace("upper", "top")
    .replace("lower", "bottom")
    .replace(/cent(er|re)e?d?|middle/g, "center");
  if (
    !/^(left|right|top|bottom|center){1,2}$/.test(text) ||
    /left.*right|right.*left|top.*bottom|bottom.*top/.test(text)
  )
    return undefined;
  return {
    across: text.includes("left") ? "left" : text.includes("right") ? "right" : "center",
    down: text.includes("top") ? "top" : text.includes("bottom") ? "bottom" : "center",
  };
}

function anchorName({ across, down }: Place): string {
  return across === down ? "center" : `${down}_${across}`;
}

/** {x, y}, "0.5, 0.9", "50% 90%" or "0,5; 0,9". The field reads each coordinate. */
function coordinates(typed: unknown): unknown[][] {
  if (isRecord(typed)) {
    const { x, y, ...others } = typed;
    return Object.keys(others).length === 0 ? [[x, y]] : [];
  }
  const text = plainText(typed).replace(/^\(\s*(.*?)\s*\)$/, "$1");
  const pair = [/\s*;\s*/, /,\s+/, /\s+/, /,/]
    .map((gap) => text.split(gap))
    .find(({ length }) => length === 2);
  // "0,5" is one number with a decimal comma, not two.
  return pair && /\d/.test(text) && !/^0,\d{2,}$|^0,[2-9]$/.test(text) ? [pair] : [];
}

export const ANCHOR: Kind = {
  read(typed) {
    const place = placeNamed(typed);
    return place ? [anchorName(place)] : [];
  },
};

/** Where something goes in the frame. A name sets the `anchor` beside it too, so that the thing stays inside. */
export const POINT: Kind = {
  expected: 'a point, such as [0.5, 0.9] in fractions of the frame, or "top left"',
  read(typed) {
    const place = placeNamed(typed);
    return place ? [[ACROSS[place.across], DOWN[place.down]]] : coordinates(typed);
  },
  implies(typed) {
    const place = placeNamed(typed);
    return place ? { anchor: anchorName(place) } : {};
  },
};

/** Where the middle of something goes. "left" would not say how far, so the only name is "center". */
export const POSITION: Kind = {
  expected: 'a point, such as [0.25, 0.5] in fractions of the frame, or "center"',
  read(typed) {
    const place = placeNamed(typed);
    return place && anchorName(place) === "center" ? [[0.5, 0.5]] : coordinates(typed);
  },
};

export const BOX: Kind = {
  expected: "a box: {x, y, width, height} in fractions of the frame",
  read(typed) {
    if (isRecord(typed)) {
      const { left, top, w, h, ...fields } = typed;
      return [{ x: left, y: top, width: w, height: h, ...fields }];
    }
    if (!Array.isArray(typed) || typed.length !== 4 || !typed.every(Number.isFinite)) return [];
    // The last two are a size in some programs, and the far corner in others.
    const [x, y, a, b] = typed;
    const sized = { x, y, width: a, height: b };
    const cornered = { x, y, width: Number((a - x).toFixed(9)), height: Number((b - y).toFixed(9)) };
    return x + a > 1 + 1e-9 || y + b > 1 + 1e-9 ? [cornered] : [sized, cornered];
  },
};

const NAMED_RATIOS = new Map([
  ["square", [1, 1]],
  ["portrait", [9, 16]],
  ["vertical", [9, 16]],
  ["landscape", [16, 9]],
  ["horizontal", [16, 9]],
  ["widescreen", [16, 9]],
]);

/** Read as [width, height]. */
export const RATIO: Kind = {
  expected: 'a ratio of width to height, such as [9, 16] or "9:16"',
  read(typed) {
    if (isRecord(typed)) return [[typed.width, typed.height]];
    const text = plainText(typeof typed === "number" ? String(typed) : typed);
    const named = NAMED_RATIOS.get(text);
    if (named) return [named];
    // "9,16" is a pair as likely as it is 9.16.
    const pairs = pairsIn(text, /[:/x×]|by|to/.test(text) ? /[:/x×]|by|to/ : /,/);
    return [...pairs, ...numbersIn(text).map((ratio) => [ratio, 1])];
  },
};
