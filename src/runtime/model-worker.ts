import { type ChildProcess, fork } from "node:child_process";
import { Socket } from "node:net";
import { Failure, failureOf, type Problem } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { adopt } from "./children.ts";
import { concurrencyLimit } from "./concurrency.ts";
import { shippedFile } from "./shipped.ts";

/** Unless this is set when it loads, ONNX Runtime stores a device id and reports its use to Microsoft. */
export const NO_TELEMETRY = { ORT_DISABLE_TELEMETRY: "1" } as const;

export interface ModelRequest {
  name: string;
  input: unknown;
}

export type ModelReply<Result = unknown, Part = unknown> =
  | { kind: "progress"; fraction: number; activity: string | undefined }
  | { kind: "part"; part: Part }
  | { kind: "result"; result: Result }
  | { kind: "problem"; problem: Problem };

type InputOf<Work> = Work extends (input: infer Input, task: Task, give: never) => unknown ? Input : never;
type PartOf<Work> = Work extends (input: never, task: Task, give: (part: infer Part) => void) => unknown
  ? Part
  : never;
type ResultOf<Work> = Work extends (...args: never[]) => infer Result ? Awaited<Result> : never;

/**
 * Runs a module's exported `(input, task)` functions in a child process of its own, one call at a time.
 * Inputs and results are structured clones, so typed arrays cross as bytes. The child stays for a while
 * after a call, so the module may keep its models loaded; an abort kills it. A function may hand over parts
 * of its result early, through its third argument.
 *
 *     const faces = runtime.worker<typeof import("./yunet.ts")>("models/faces/yunet.js");
 *     const boxes = await faces.call("detect", { onnxRuntime, pixels }, task);
 */
export class ModelWorker<Module> {
  readonly #moduleFile: string;
  readonly #idleMs: number;
  readonly #limit = concurrencyLimit(1);
  #child: ChildProcess | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #lastWords = "";
  #calls = 0;

  constructor(moduleFile: string, idleSeconds = 30) {
    this.#moduleFile = moduleFile;
    this.#idleMs = idleSeconds * 1000;
  }

  /** How many calls are running or waiting. */
  get calls(): number {
    return this.#calls;
  }

  call<Name extends keyof Module & string>(
    name: Name,
    input: InputOf<Module[Name]>,
    task: Task,
    onPart: (part: PartOf<Module[Name]>) => void = () => {},
  ): Promise<ResultOf<Module[Name]>> {
    this.#calls++;
    return this.#limit(task.signal, async () => {
      clearTimeout(this.#idleTimer);
      const child = this.#child ?? this.#start();
      holdOpen(child, "ref");
      try {
        return await this.#exchange<ResultOf<Module[Name]>, PartOf<Module[Name]>>(
          child,
          { name, input },
          task,
          onPart,
        );
      } finally {
        holdOpen(child, "unref");
        this.#idleTimer = setTimeout(() => this.stop(), this.#idleMs).unref();
      }
    }).finally(() => this.#calls--);
  }

  /** Ends the child, which frees its memory. The next call starts another. */
  stop(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  #start(): ChildProcess {
    const child = fork(shippedFile("dist/runtime/model-worker-host.js"), [this.#moduleFile], {
      execArgv: [],
      // On Windows, a library may not see a variable that is set after its process has started.
      env: { ...process.env, ...NO_TELEMETRY },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    adopt(child);
    const forget = (): void => {
      if (this.#child === child) this.#child = undefined;
    };
    child.on("exit", forget).on("error", forget);
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#lastWords = (this.#lastWords + text).slice(-2000);
    });
    this.#lastWords = "";
    this.#child = child;
    return child;
  }

  #exchange<Result, Part>(
    child: ChildProcess,
    request: ModelRequest,
    task: Task,
    onPart: (part: Part) => void,
  ): Promise<Result> {
    const kill = (): void => this.stop();
    task.signal.addEventListener("abort", kill);
    let stopListening = (): void => {};
    return new Promise<Result>((resolve, reject) => {
      const onReply = (reply: ModelReply<Result, Part>): void => {
        if (reply.kind === "progress") task.report(reply.fraction, reply.activity);
        else if (reply.kind === "part") onPart(reply.part);
        else if (reply.kind === "result") resolve(reply.result);
        else reject(revive(reply.problem));
      };
      const onEnd = (): void => reject(task.signal.aborted ? task.signal.reason : this.#crash(child));
      child.on("message", onReply).on("close", onEnd);
      stopListening = () => child.off("message", onReply).off("close", onEnd);
      child.send(request);
    }).finally(() => {
      stopListening();
      task.signal.removeEventListener("abort", kill);
    });
  }

  #crash({ signalCode, exitCode }: ChildProcess): Failure {
    return new Failure(
      "inference_crashed",
      `The process that runs the model ended unexpectedly (${signalCode ?? `exit code ${exitCode}`}). It may have run out of memory: close other programs or choose a smaller model, then call again.`,
      { detail: this.#lastWords.trim() || null },
    );
  }
}

/** Only a child that is at work keeps this process alive. */
function holdOpen(child: ChildProcess, how: "ref" | "unref"): void {
  child[how]();
  child.channel?.[how]();
  if (child.stderr instanceof Socket) child.stderr[how]();
}

function revive(problem: Problem): Error {
  return problem.code === "internal_error" ? new Error(problem.message) : failureOf(problem);
}
