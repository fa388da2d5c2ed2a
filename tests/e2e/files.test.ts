import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { fileOf, patched } from "../media/bytes.ts";
import { connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { H264, make, numberedClip } from "../support/media.ts";

const [server, clip] = await Promise.all([connect(), numberedClip({ seconds: 3, sound: null })]);

async function firstHalf(name, args) {
  const bytes = readFileSync(await make(name, "-i", [clip], args));
  return fileOf(name, bytes.subarray(0, bytes.length >> 1));
}

/** A text that names a real clip beside it, which would play if the text were followed. */
async function naming(name, text) {
  const path = await fileOf(name, text);
  symlinkSync(clip, join(dirname(path), "real.mp4"));
  return path;
}

const HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.mp4\n#EXT-X-ENDLIST\n";

const REFUSED = {
  "a missing file": [/does not exist/, () => join(scratchFolder(), "gone.mp4")],
  "an empty file": [/is empty/, () => fileOf("empty.mp4", "")],
  "a text": [/is not a video/, () => fileOf("notes.txt", "Shot list\n".repeat(500))],
  "a web page saved as a video": [
    /is not a video/,
    () => fileOf("clip.mp4", "<html>Please sign in</html>".repeat(50)),
  ],
  "an MP4 that lost its index": [/truncated/, () => firstHalf("half.mp4", "-c copy")],
  "an MP4 that lost its end": [/truncated/, () => firstHalf("half.mp4", "-c copy -movflags faststart")],
  "a Matroska file that lost its end": [/truncated/, () => firstHalf("half.mkv", "-c copy")],
  "a picture with no decoder": [
    /cannot decode/,
    async () =>
      patched(await make("odd.mkv", "-i", [clip], H264), "V_MPEG4", (bytes, at) =>
        bytes.write("V_OTHER", at),
      ),
  ],
  subtitles: [/is not a video/, () => fileOf("a.srt", "1\n00:00:00,000 --> 00:00:01,000\nHello\n")],
  "an HLS playlist": [/playlist/, () => naming("list.m3u8", HLS)],
  "an HLS playlist posing as a video": [/playlist/, () => naming("list.mp4", HLS)],
  "a concat script posing as a video": [
    /playlist/,
    () => naming("list.mp4", "ffconcat version 1.0\nfile real.mp4\n"),
  ],
  ...(process.platform !== "win32" && {
    "a named pipe": [
      /not a regular file/,
      async () => {
        const path = join(scratchFolder(), "pipe.mp4");
        await execa("mkfifo", [path]);
        return path;
      },
    ],
  }),
};

describe.concurrent("a file that cannot be used", () => {
  test.for(Object.entries(REFUSED))("%s is refused with its cause", async ([, [cause, create]]) => {
    const path = await create();
    const refusal = [{ code: "source_unreadable", message: expect.stringMatching(cause) }];
    expect((await server.call("analyze_video", { path })).errors).toMatchObject(refusal);
    expect(
      (await server.call("validate_edit", { plan: { segments: [{ source: path }] } })).errors,
    ).toMatchObject(refusal);
  });

  test("in a folder is a warning, and the rest are analysed", async () => {
    const folder = dirname(await fileOf("broken.MOV", "rubbish"));
    mkdirSync(join(folder, "DCIM"));
    symlinkSync(clip, join(folder, "DCIM/GOOD.MP4"));
    const { sources, warnings } = await server.call("analyze_video", { path: folder });
    expect(sources).toMatchObject([{ source: join(folder, "DCIM/GOOD.MP4"), duration: 3 }]);
    expect(warnings[0]).toMatchObject({ code: "source_unreadable", location: join(folder, "broken.MOV") });
  });
});
