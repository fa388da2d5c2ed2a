import type { Range } from "../core/time.ts";
import { PcmReader } from "./pcm-reader.ts";
import type { Source } from "./source.ts";

/** A change to the sources' sound. */
export interface Process {
  /** Whether it starts again from the source's own samples, and so must come before any gain. */
  readonly comesFirst?: boolean;
  /** Changes the samples in place. */
  apply(samples: Float32Array, source: Source, range: Range, signal: AbortSignal): void | Promise<void>;
}

/**
 * A view of a reader, in which the sources themselves sound different. A strip that is played through it has the
 * change under all its cuts, speeds, gains and bleeps.
 */
export class ProcessedReader extends PcmReader {
  readonly #plain: PcmReader;
  readonly #processes: readonly Process[];

  constructor(below: PcmReader, process: Process) {
    super(below.signal);
    const others = below instanceof ProcessedReader ? below.#processes : [];
    this.#plain = below instanceof ProcessedReader ? below.#plain : below;
    this.#processes = process.comesFirst ? [process, ...others] : [...others, process];
  }

  override async readDecoded(source: Source, range: Range): ReturnType<PcmReader["readDecoded"]> {
    const read = await this.#plain.readDecoded(source, range);
    for (const process of this.#processes) await process.apply(read.samples, source, range, this.signal);
    return read;
  }
}
