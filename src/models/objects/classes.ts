import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";

/** The 80 COCO classes, each with the number that the detector gives it. COCO skips some numbers. */
export const COCO_CLASSES: ReadonlyMap<string, number> = new Map(
  [
    numbered(1, "person, bicycle, car, motorcycle, airplane, bus, train, truck, boat"),
    numbered(10, "traffic light, fire hydrant"),
    numbered(13, "stop sign, parking meter, bench"),
    numbered(16, "bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe"),
    numbered(27, "backpack, umbrella"),
    numbered(31, "handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite"),
    numbered(39, "baseball bat, baseball glove, skateboard, surfboard, tennis racket, bottle"),
    numbered(46, "wine glass, cup, fork, knife, spoon, bowl"),
    numbered(52, "banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake"),
    numbered(62, "chair, couch, potted plant, bed"),
    numbered(67, "dining table"),
    numbered(70, "toilet"),
    numbered(72, "tv, laptop, mouse, remote, keyboard, cell phone"),
    numbered(78, "microwave, oven, toaster, sink, refrigerator"),
    numbered(84, "book, clock, vase, scissors, teddy bear, hair drier, toothbrush"),
  ].flat(),
);

/** As the PASCAL VOC data set spells them, which many detectors follow. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map([
  ["motorbike", "motorcycle"],
  ["aeroplane", "airplane"],
  ["sofa", "couch"],
  ["pottedplant", "potted plant"],
  ["diningtable", "dining table"],
  ["tvmonitor", "tv"],
]);

export function cocoClassNamed(typed: string): string {
  const lower = typed.trim().toLowerCase();
  const name = OTHER_NAMES.get(lower) ?? lower;
  if (COCO_CLASSES.has(name)) return name;
  const message = `The detector knows no class "${typed}". ${suggest(typed, [...COCO_CLASSES.keys()])}`;
  throw new Failure("schema_invalid", message, { field: "class_filter", value: typed });
}

function numbered(first: number, names: string): [string, number][] {
  return names.split(", ").map((name, index) => [name, first + index]);
}
