import { z } from "zod";
import type { Session } from "../api/session.ts";
import type { Task } from "../core/task.ts";

export interface Tool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** `reads` leaves the user's files and project as they are; `replaces` may overwrite something. */
  readonly effect: "reads" | "adds" | "replaces";
  /** Whether it talks to a service outside this machine's files. */
  readonly openWorld?: boolean;
  readonly input: z.ZodObject;
  /** Set if it may take long: it then runs as a job. Holds what its reply has in place of a result meanwhile. */
  readonly whileRunning?: object;
  /** `args` must have passed `input`. A result's `images` and `note` become content blocks of their own. */
  run(session: Session, args: unknown, task: Task): Promise<object>;
}

export const waitSeconds = z
  .number()
  .min(0)
  .max(86_400)
  .optional()
  .describe("Seconds to wait before replying with a job_id (default 45). The work goes on.");

export function defineTool<Fields extends z.ZodRawShape>(
  definition: Omit<Tool, "input" | "run"> & {
    input: Fields;
    run(session: Session, args: z.output<z.ZodObject<Fields>>, task: Task): object | Promise<object>;
  },
): Tool {
  const own = z.object(definition.input);
  return {
    ...definition,
    input: z.strictObject({
      ...definition.input,
      ...(definition.whileRunning && { wait_seconds: waitSeconds }),
    }),
    run: async (session, args, task) => definition.run(session, own.parse(args), task),
  };
}
