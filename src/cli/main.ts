import { Command } from "commander";
import { Session } from "../api/session.ts";
import { once } from "../core/memo.ts";
import { packageVersion } from "../media/shipped.ts";
import { serveOverStdio } from "../server/stdio.ts";
import { addDemoCommand } from "./demo.ts";
import { addPipelineCommands } from "./pipeline.ts";
import { addServeCommand } from "./serve.ts";
import { addSetupCommand } from "./setup.ts";
import { exitAfterUsage } from "./terminal.ts";

const program = new Command("reelwright")
  .description(
    "An MCP server with which an AI agent edits real video. With no command, it serves over stdio.",
  )
  .version(packageVersion())
  .exitOverride(exitAfterUsage)
  .option("--project <dir>", "work in this folder, and touch no file outside it and the allowed ones")
  .option("--allow <dir>", "a further folder that may be used (repeatable)", (dir, dirs: string[] = []) => [
    ...dirs,
    dir,
  ])
  .action(() => serveOverStdio(new Session(program.opts())));

const session = once(() => new Session(program.opts()));
addSetupCommand(program, session);
addDemoCommand(program);
addServeCommand(program, () => program.opts());
addPipelineCommands(program, session);

await program.parseAsync();
