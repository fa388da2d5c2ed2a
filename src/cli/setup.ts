import type { Command } from "commander";
import { fetchModels, pendingDownloads } from "../catalog/models.ts";
import { ensureFfmpeg } from "../media/install-ffmpeg.ts";
import type { Session } from "../project/session.ts";
import { clientConfigurations } from "./clients.ts";
import { inTerminal, print } from "./terminal.ts";

export function addSetupCommand(program: Command, session: () => Session): void {
  program
    .command("setup")
    .description("get FFmpeg and the models, and print the configuration for MCP clients")
    .option("--ffmpeg-only", "get FFmpeg and nothing else")
    .action(({ ffmpegOnly }: { ffmpegOnly?: boolean }) =>
      inTerminal(async (task) => {
        const { ffmpeg, version } = await ensureFfmpeg(print);
        print(`FFmpeg ${version}: ${ffmpeg}`);
        if (ffmpegOnly) return;
        const { settings } = session().runtime;
        for (const download of await pendingDownloads(settings)) print(`To download: ${download}`);
        const missing = await fetchModels(session().runtime, task);
        print(`Models: ${settings.modelsFolder}`);
        for (const { field, message } of missing) print(`  Everything but ${field} will work. ${message}`);
        for (const { client, where, text } of clientConfigurations())
          print(`\n${client}, ${where}:\n\n${text}`);
      }),
    );
}
