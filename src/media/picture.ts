import { type Rate, toFrames } from "../core/time.ts";
import { findBinaries } from "./binaries.ts";
import { type Frames, lacksShowingTimes } from "./contents.ts";
import { cleanCuts, gopsOf } from "./gops.ts";
import { localInput } from "./inputs.ts";
import { readBlocks } from "./run.ts";
import { geometryOf } from "./shape.ts";
import { type Colour, type Picture, type Projection, type Source, unreadable } from "./source.ts";
import type { Stream } from "./streams.ts";
import { readTrackHeader } from "./track-header.ts";

const RGB_FORMATS = /rgb|bgr|gbr|pal8/;
const ALPHA_FORMATS = /^(yuva|gbrap|ya\d|rgba|bgra|argb|abgr)/;
const VPX_DECODERS: Record<string, string> = { vp8: "libvpx", vp9: "libvpx-vp9" };

/** The name that `scale` has for each matrix that a stream may declare. */
const MATRICES: Record<string, string> = {
  bt709: "bt709",
  bt470bg: "bt601",
  smpte170m: "bt601",
  fcc: "fcc",
  smpte240m: "smpte240m",
  bt2020nc: "bt2020",
  bt2020c: "bt2020",
};

interface Clock {
  zero: number;
  rate: Rate;
  steady: boolean;
}

/** Describes a video stream as a player would show it. */
export async function describePicture(
  file: Pick<Source, "path" | "container">,
  stream: Stream,
  videos: readonly Stream[],
  packets: Frames & Pick<Picture, "recoveryPoints">,
  clock: Clock,
  signal: AbortSignal,
): Promise<Picture> {
  const { path, container } = file;
  if (stream.side_data_list.some((data) => data.dv_profile === 5)) {
    throw unreadable(
      path,
      "is Dolby Vision profile 5, which has no standard base layer. Export it as HDR10 or SDR.",
    );
  }
  const shape = geometryOf(stream, await readTrackHeader(file, stream, videos.indexOf(stream)));
  const alphaDecoder = await webmAlphaDecoder(stream);
  // The input chain applies a container's crop, so FFmpeg 7.1 and later must not.
  const cropped = stream.side_data_list.some((data) => data.crop_top !== undefined);
  const decoder = alphaDecoder ?? (await x264Hints(localInput(path, container), stream, signal));
  const lag = lacksShowingTimes(container) ? stream.has_b_frames : 0;
  const { recoveryPoints } = packets;
  const notKeyframes = new Set(recoveryPoints.map(({ time }) => time));
  const stored = packets.stored.map((packet) =>
    notKeyframes.has(packet.time) ? { ...packet, key: false } : packet,
  );
  const gops = gopsOf(stored);
  const frameAt = (time = 0): number => toFrames(time - clock.zero, clock.rate);
  return {
    stream: stream.index,
    codec: stream.codec_name ?? "",
    ...shape,
    pixelFormat: stream.pix_fmt,
    transparent: ALPHA_FORMATS.test(stream.pix_fmt) || alphaDecoder !== undefined,
    // DV has fields, and says so only in its frames.
    interlaced: ["tt", "bb", "tb", "bt"].includes(stream.field_order) || stream.codec_name === "dvvideo",
    steady: clock.steady,
    colour: colourOf(stream),
    projection: projectionOf(stream),
    firstFrame: frameAt(packets.times[0]),
    lastFrame: frameAt(packets.times.at(-1)),
    keyframeTimes: gops.map(({ time }) => time - clock.zero),
    recoveryPoints: recoveryPoints
      .filter(({ wholeAt }) => wholeAt < Infinity)
      .map(({ time, wholeAt }) => ({
        time: time - clock.zero,
        wholeAt: wholeAt - clock.zero,
      })),
    surges: gops.map(({ surges }) => surges),
    cleanCuts: stream.codec_name === "h264" && lag === 0 ? cleanCuts(stored, clock.zero, clock.rate) : [],
    decoderHints: [...decoder, ...(cropped ? ["-apply_cropping", "codec"] : [])],
    lag,
  };
}

/** WebM keeps transparency beside the frames, where only libvpx looks for it. */
async function webmAlphaDecoder({ codec_name, tags }: Stream): Promise<string[] | undefined> {
  const decoder = VPX_DECODERS[codec_name ?? ""];
  const hasAlpha = (tags.alpha_mode ?? tags.ALPHA_MODE) === "1";
  return decoder && hasAlpha && (await findBinaries()).hasLibvpx ? ["-c:v", decoder] : undefined;
}

/** Old x264 wrote 4:4:4 with a bug, which the decoder allows for only if it sees the first frame's banner. */
async function x264Hints(input: string[], stream: Stream, signal: AbortSignal): Promise<string[]> {
  if (stream.codec_name !== "h264" || !stream.pix_fmt.includes("444")) return [];
  const firstPacket = ["-map", `0:${stream.index}`, "-c", "copy", "-frames:v", "1", "-f", "rawvideo"];
  for await (const block of readBlocks([...input, ...firstPacket], 4096, { signal })) {
    const build = /x264 - core (\d+)/.exec(block.toString("latin1"))?.[1];
    if (build) return ["-x264_build", build];
  }
  return [];
}

function colourOf(stream: Stream): Colour {
  const isHd = Math.max(stream.width, stream.height) >= 1280 || Math.min(stream.width, stream.height) > 576;
  const usual = stream.color_primaries === "bt2020" ? "bt2020" : isHd ? "bt709" : "bt601";
  const isRgb = RGB_FORMATS.test(stream.pix_fmt);
  return {
    matrix: isRgb ? "rgb" : (MATRICES[stream.color_space ?? ""] ?? usual),
    range: isRgb || stream.color_range === "pc" || stream.pix_fmt.startsWith("yuvj") ? "pc" : "tv",
    transfer: stream.color_transfer ?? "bt709",
    primaries: stream.color_primaries ?? "bt709",
  };
}

function projectionOf({ side_data_list }: Stream): Projection | null {
  const sphere = side_data_list.find(({ projection }) => projection && projection !== "rectilinear");
  const eyes = side_data_list.find(
    ({ side_data_type, type }) => side_data_type === "Stereo 3D" && type !== "2D" && type !== "unspecified",
  );
  if (!sphere && !eyes) return null;
  const { projection: mapping, yaw = 0, pitch = 0, roll = 0, padding = 0 } = sphere ?? {};
  const {
    bound_left: left = 0,
    bound_top: top = 0,
    bound_right: right = 0,
    bound_bottom: bottom = 0,
  } = sphere ?? {};
  return {
    spherical: mapping ? { mapping, yaw, pitch, roll, bounds: { left, top, right, bottom }, padding } : null,
    stereo: eyes?.type ? { mode: eyes.type, inverted: Boolean(eyes.inverted) } : null,
  };
}
