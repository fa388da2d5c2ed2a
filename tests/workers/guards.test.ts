import { readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CLOSED_HOST } from "../../scripts/closed-port.ts";
import { confirmSource } from "../../src/analysis/open-source.ts";
import { chunksOf } from "../../src/analysis/speech-chunks.ts";
import { wholeOf } from "../../src/compose/strip.ts";
import { digest } from "../../src/core/digest.ts";
import { unwatched } from "../../src/core/task.ts";
import { isConfined } from "../../src/media/confined-graph.ts";
import { chainText, filter } from "../../src/media/filter.ts";
import { OPERATIONS } from "../../src/operations/registry.ts";
import { CODECS } from "../../src/render/codecs/index.ts";
import { QUALITIES } from "../../src/render/encoding.ts";
import { spanProcedure } from "../../src/render/run-span.ts";
import { describeSpan } from "../../src/render/span.ts";
import { spanSchema } from "../../src/render/span-schema.ts";
import { readAddress } from "../../src/runtime/queue/address.ts";
import { perform } from "../../src/runtime/queue/perform.ts";
import { clusterOf } from "../../src/runtime/queue/protocol.ts";
import { quietClip } from "../e2e/faults-rig.ts";
import { scratchFolder } from "../support/folders.ts";
import { countFrom, frameNumbers, make, numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { stripOf } from "../support/strips.ts";

const [shared, outside] = [scratchFolder(), await quietClip()];
const source = join(shared, "a.mp4");
renameSync(await numberedClip({ seconds: 2, size: "128x64" }), source);
symlinkSync(outside, join(shared, "link.mp4"));

async function spanOf(strip, codec = CODECS[0].encoding({ container: "mp4", quality: "draft" }).video()) {
  return (await describeSpan(strip, wholeOf(strip), { codec, threads: 1 }, [])).span();
}

describe("a worker", async () => {
  const runtime = testRuntime({ REELWRIGHT_QUEUE: CLOSED_HOST, REELWRIGHT_SHARED: shared });
  const cluster = clusterOf(runtime.settings);
  const abilities = { procedures: [spanProcedure], confirm: confirmSource };
  const span = await spanOf(await stripOf(source));
  const elsewhere = await runtime.open(outside);

  /** Gives it a job that `change` has edited. */
  async function offer(change) {
    const request = structuredClone({ input: span, entries: [], keys: digest([]), wantsFile: true });
    const job = { name: "span", data: { version: cluster.version } };
    const { program } = request.input;
    change({ job, request, span: request.input, program, file: program.decoders[0].source });
    job.data.request ??= await cluster.exchange.put(digest("job"), request);
    return perform({ cluster, runtime, abilities }, job, unwatched());
  }

  it("renders a source that has another stamp on the server's machine", async () => {
    const reply = await cluster.exchange.get(
      await offer(({ file }) => Object.assign(file, { stamp: "1,2,3,4" })),
    );
    const path = join(scratchFolder(), "span.mov");
    expect(await cluster.exchange.getFile(reply.file, path)).toBe(true);
    expect(await frameNumbers(path)).toEqual(countFrom(0, 60));

    writeFileSync(join(shared, ".reelwright-queue", reply.file), "half a file");
    expect(await cluster.exchange.getFile(reply.file, path)).toBe(false);
  });

  it("confirms the source's hash", async () => {
    const refused = offer(({ file }) => Object.assign(file, { fingerprint: elsewhere.fingerprint }));
    await expect(refused).rejects.toMatchObject({ problem: { code: "source_changed" } });
  });

  const target = scratchFolder();
  const written = join(target, "written");
  const line = (...filters) => `[s8]${chainText(filters)}[s9]`;
  it.each([
    ["another version", ({ job }) => Object.assign(job.data, { version: "99.0.0" })],
    ["another build's keys", ({ request }) => Object.assign(request, { keys: digest([["other"]]) })],
    ["unknown work", ({ job }) => Object.assign(job, { name: "other" })],
    ["a request outside the folder", ({ job }) => Object.assign(job.data, { request: "../../a" })],
    ["a field of the wrong type", ({ span }) => Object.assign(span, { frames: "60" })],
    ["a source outside the folder", ({ file }) => Object.assign(file, elsewhere)],
    [
      "a link out of the folder",
      ({ file }) => Object.assign(file, elsewhere, { path: join(shared, "link.mp4") }),
    ],
    ["a source that is a playlist", ({ file }) => Object.assign(file, { container: "concat" })],
    ["a second input", ({ file }) => file.picture.decoderHints.push("-i", outside)],
    [
      "options for the decoder",
      ({ program }) => Object.assign(program.decoders[0].reading, { rough: { decoder: ["-i", outside] } }),
    ],
    [
      "a filter in a label",
      ({ program }) => Object.assign(program.decoders[0].cuts[0].pad, { label: ",negate[s0]" }),
    ],
    ["a side file outside its folder", ({ program }) => Object.assign(program.files, { "../a.cube": "" })],
    [
      "a filter that reads a path",
      ({ program }) => program.chains.push(line(filter("lut3d", { file: outside }))),
    ],
    [
      "a filter that writes a path",
      ({ program }) => program.chains.push(line(filter("metadata", { mode: "print", file: written }))),
    ],
    ["a second output", ({ span }) => span.output.unshift(written)],
    [
      "a path in the encoder's settings",
      ({ span }) => span.output.unshift("-x264-params", `dump-yuv=${written}`),
    ],
  ])("refuses %s", async (_, change) => {
    await expect(offer(change)).rejects.toMatchObject({ problem: { code: "worker_refused" } });
    expect(readdirSync(target)).toEqual([]);
  });
});

describe("a line of a graph", () => {
  it.each([
    "movie=filename=a.txt:format_name=concat[a]",
    "movie=filename=a.png[a]",
    "movie=a.png:png_pipe[a]",
    "[a]sendcmd=filename=a.txt[b]",
    "[a]scale=/w=a.txt[b]",
    "[a]ass=filename=a.ass:fontsdir=..[b]",
    "[a]negate[b];[b]negate[c]",
    "[a]scale=w='1':h=1[b]",
    "[a]frei0r=filter_name=a[b]",
    chainText([filter("lut3d", { file: "C:a.cube" })]),
    chainText([filter("lut3d", { file: "a\\b.cube" })]),
    chainText([filter("sendcmd", { commands: "0 lut1d file /a.cube;" })]),
  ])("is not confined if it is %s", (line) => expect(isConfined(line)).toBe(false));

  it("is judged by its filters and not by the text in their options, unless that names a file", () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab/\\':;,[]=. \n") });
    fc.assert(
      fc.property(text, (value) => {
        expect(isConfined(`[a]${chainText([filter("geq", { lum: value }), filter("negate")])}[b]`)).toBe(
          true,
        );
        expect(isConfined(`[a]${chainText([filter("geq", { lum: value }), filter("frei0r")])}[b]`)).toBe(
          false,
        );
        expect(isConfined(chainText([filter("lut3d", { file: value })]))).toBe(!/[/\\:']|\.\./.test(value));
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("a span may go to a worker", () => {
  it("in every codec", async () => {
    const strip = await stripOf(source);
    const targets = QUALITIES.flatMap((quality) => [{ quality }, { quality, bitrate: 1e6 }]);
    for (const { encoding, containers } of CODECS) {
      for (const target of targets)
        spanSchema.parse(await spanOf(strip, encoding({ ...target, container: containers[0] }).video()));
    }
  });

  it("with the example of every operation that this clip allows", async () => {
    const logo = await make("logo.png", "-f lavfi -i testsrc2=s=40x30 -frames:v 1");
    const words = [{ text: "Hello", start: 0.2, end: 0.8 }];
    const verdicts = new Map();
    for (const { example } of OPERATIONS) {
      const operation = { ...example, ...(example.source && { source: logo }) };
      const span = await stripOf(source, [operation], { words })
        .then(spanOf)
        .catch(() => undefined);
      if (span) verdicts.set(example.op, spanSchema.safeParse(span).error?.message);
    }
    expect([...verdicts].filter(([, refusal]) => refusal)).toEqual([]);
    expect(verdicts.size).toBeGreaterThan(OPERATIONS.length * 0.6);
  });

  it("but not with a font that only this machine may have", async () => {
    const span = await spanOf(await stripOf(source, [{ op: "text_overlay", text: "שלום", font_size: 16 }]));
    expect(spanSchema.safeParse(span).error.issues[0].path).toEqual(["program", "usesThisMachine"]);
  });
});

describe("an address", () => {
  it.each([
    ["redis://queue", { host: "queue", port: 6379, db: 0 }],
    [" queue:7000/2 ", { host: "queue", port: 7000, db: 2 }],
    ["valkeys://ana:p%40ss@[::1]:7000", { host: "::1", username: "ana", password: "p@ss", tls: {} }],
    ["redis://:100%#/:@x@queue/", { host: "queue", password: "100%#/:@x" }],
    ["rediss://queue", { tls: { servername: "queue" } }],
    ["redis://secret@queue", { host: "queue", password: "secret" }],
  ])("%s is read", (text, options) => expect(readAddress(text).options).toMatchObject(options));

  it.each(["redis://:secret", "redis://ana:secret", "http://:secret@queue", "redis://queue?password=secret"])(
    "%s is refused, and not shown",
    (text) => expect(() => readAddress(text)).toThrow(/^(?!.*secret).*not a Redis address/),
  );

  it("keeps its password out of what Redis says", () => {
    const { reasonOf } = readAddress("redis://:secret@queue");
    expect(reasonOf(new Error("ERR unknown command 'hello', with args beginning with: 'sec'"))).not.toMatch(
      /sec/,
    );
    expect(reasonOf(new Error("no secret here"))).toBe("no *** here");
  });
});

it("chunks hold every window once, in order, and none starts over five minutes into its chunk", () => {
  const steps = fc.array(fc.tuple(fc.nat(40_000), fc.integer({ min: 1, max: 3000 })), { maxLength: 60 });
  fc.assert(
    fc.property(steps, (gaps) => {
      const windows = [];
      for (const [gap, length] of gaps) {
        const from = (windows.at(-1)?.to ?? 0) + gap;
        windows.push({ from, to: from + length });
      }
      const chunks = chunksOf(windows);
      expect(chunks.flat()).toEqual(windows);
      for (const chunk of chunks) expect(chunk.at(-1).from - chunk[0].from).toBeLessThan(30_000);
    }),
    { seed: 1 },
  );
});
