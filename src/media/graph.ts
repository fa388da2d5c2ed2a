import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../core/digest.ts";
import { sameSize } from "../core/geometry.ts";
import { type Range, shift, toSeconds } from "../core/time.ts";
import { findBinaries } from "./binaries.ts";
import { chainText, type Filter, filter, keepFrames } from "./filter.ts";
import { type Attach, type Content, inputChain, type Reading } from "./input-chain.ts";
import { isStill, type Source } from "./source.ts";

/** The end of a stream in a graph. Each must be used exactly once. */
export interface Pad {
  readonly label: string;
}

/** One opening of a source, which serves several cuts if they follow closely on each other. */
interface Decoder {
  lane: Graph;
  source: Source;
  reading: Reading;
  cuts: { range: Range; pad: Pad }[];
}

interface Parts {
  labels: number;
  chains: string[];
  decoders: Decoder[];
  files: Map<string, Content>;
}

/** A finished graph, ready to run. */
export interface Program {
  /** Equal for graphs that give equal frames, wherever their files are. */
  identity: string;
  /**
   * Writes the graph's files into `folder`. Returns arguments, up to the output's, for a run in it.
   * `threads` limits its decoders and filters; 0 leaves that to FFmpeg.
   */
  prepare(folder: string, threads?: number): Promise<string[]>;
}

/** Decoding through a gap up to this long is cheaper than opening the file again. */
const SHARED_GAP_SECONDS = 2;

const MOST_THREADED_DECODERS = 2;

/** Builds one FFmpeg filtergraph. */
export class Graph {
  readonly #parts: Parts;

  constructor(parts: Parts = { labels: 0, chains: [], decoders: [], files: new Map() }) {
    this.#parts = parts;
  }

  /** The same graph, for streams that play at the same time as others and so cannot share their decoders. */
  alongside(): Graph {
    return new Graph(this.#parts);
  }

  /** Frames of a source, through the input chain. Ask for them in the order in which they play. */
  read(source: Source, range: Range, reading: Reading): Pad {
    const continues = (decoder: Decoder): boolean => {
      const gap = toSeconds(range.from - (decoder.cuts.at(-1)?.range.to ?? 0), source.rate);
      const alike =
        decoder.source.fingerprint === source.fingerprint && sameSize(decoder.reading.size, reading.size);
      return decoder.lane === this && alike && !isStill(source) && gap >= 0 && gap <= SHARED_GAP_SECONDS;
    };
    const cut = { range, pad: this.#pad() };
    const decoder = this.#parts.decoders.find(continues);
    if (decoder) decoder.cuts.push(cut);
    else this.#parts.decoders.push({ lane: this, source, reading, cuts: [cut] });
    return cut.pad;
  }

  /** Passes streams, or none for a generator, through filters. */
  chain(inputs: Pad | readonly Pad[], ...filters: readonly Filter[]): Pad {
    const output = this.#pad();
    this.#link([inputs].flat(), filters, [output]);
    return output;
  }

  /** Two copies of a stream. Frames wait in memory for whichever is read later. */
  fork(input: Pad): [Pad, Pad] {
    const copies: [Pad, Pad] = [this.#pad(), this.#pad()];
    this.#link([input], [filter("split")], copies);
    return copies;
  }

  /** Puts a file beside the graph and returns its name. `identity` stands for the content in cache keys. */
  readonly attach: Attach = (identity, suffix, content) => {
    const name = digest(identity) + suffix;
    this.#parts.files.set(name, content);
    return name;
  };

  finish(output: Pad): Program {
    const { chains, decoders, files } = this.#parts;
    const openings = decoders.map((decoder, index) => this.#open(decoder, index));
    const text = chains.join(";\n");
    const identity = digest([text, decoders.map(({ source }) => source.fingerprint)]);
    const prepare = async (folder: string, threads = 0): Promise<string[]> => {
      // Each thread of each decoder keeps frames of its own until the run ends.
      const decoding = openings.length > MOST_THREADED_DECODERS ? 1 : threads;
      const inputs = openings.flatMap((opening) => ["-threads", String(decoding), ...opening]);
      for (const [name, content] of files) await writeFile(join(folder, name), await content());
      await writeFile(join(folder, "graph"), text);
      const { graphOption } = await findBinaries();
      return [
        "-copyts",
        "-filter_complex_threads",
        String(threads),
        ...inputs,
        graphOption,
        "graph",
        "-map",
        output.label,
        "-fps_mode",
        "passthrough",
      ];
    };
    return { identity, prepare };
  }

  #open({ source, reading, cuts }: Decoder, index: number): string[] {
    const whole = { from: cuts[0]?.range.from ?? 0, to: cuts.at(-1)?.range.to ?? 0 };
    const { input, stream, filters } = inputChain(source, whole, reading, this.attach);
    const branches = cuts.map((cut) => ({ ...cut, copy: this.#pad() }));
    const copies = branches.map(({ copy }) => copy);
    this.#link(
      [{ label: `[${index}:${stream}]` }],
      [...filters, filter("split", { outputs: cuts.length })],
      copies,
    );
    for (const { copy, range, pad } of branches) {
      this.#link([copy], keepFrames(shift(range, -whole.from), source.rate), [pad]);
    }
    return input;
  }

  #pad(): Pad {
    return { label: `[s${this.#parts.labels++}]` };
  }

  #link(inputs: readonly Pad[], filters: readonly Filter[], outputs: readonly Pad[]): void {
    const labels = (pads: readonly Pad[]): string => pads.map((pad) => pad.label).join("");
    this.#parts.chains.push(labels(inputs) + chainText(filters) + labels(outputs));
  }
}
