import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import { divide, type Task } from "../core/task.ts";
import { openEmbedder } from "../models/embeddings/index.ts";
import { openFaceDetector } from "../models/faces/index.ts";
import { openSoundClassifier } from "../models/sound-classes/index.ts";
import { installWhisper } from "../models/whisper/index.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { shippedFile } from "../runtime/shipped.ts";

/** With their sizes in megabytes. The object detector is large and seldom used, so it waits for its first use. */
const MODELS = [
  { purpose: "speech", size: 290, fetch: installWhisper },
  { purpose: "faces", size: 1, fetch: openFaceDetector },
  { purpose: "sound labels", size: 4, fetch: openSoundClassifier },
  { purpose: "search", size: 24, fetch: openEmbedder },
];

/** Fetches the models that analysis and search use. Returns why any could not be had. */
export async function fetchModels(runtime: Runtime, task: Task): Promise<Problem[]> {
  const findings = new Findings();
  const part = divide(
    task,
    MODELS.map(({ size }) => size),
  );
  for (const [index, { purpose, fetch }] of MODELS.entries()) {
    await findings.attempt({ field: purpose }, async () => void (await fetch(runtime, part(index))));
    part(index).report(1);
  }
  return findings.errors;
}

/** How each client is told to start this copy. Paths are absolute, as desktop clients have a short `PATH`. */
export function clientConfigurations(): { client: string; where: string; text: string }[] {
  const [command, launcher] = [process.execPath, shippedFile("bin/reelwright.js")];
  const json = JSON.stringify({ mcpServers: { reelwright: { command, args: [launcher] } } }, null, 2);
  const toml = `[mcp_servers.reelwright]\ncommand = ${JSON.stringify(command)}\nargs = [${JSON.stringify(launcher)}]`;
  return [
    {
      client: "Claude Desktop",
      where: "Settings > Developer > Edit Config (claude_desktop_config.json)",
      text: json,
    },
    {
      client: "Claude Code",
      where: "in a terminal",
      text: `claude mcp add --scope user reelwright -- ${quoted(command)} ${quoted(launcher)}`,
    },
    { client: "Codex", where: "~/.codex/config.toml", text: toml },
    { client: "Cursor", where: "~/.cursor/mcp.json", text: json },
  ];
}

function quoted(path: string): string {
  if (/^[\w/.@+-]+$/.test(path)) return path;
  return process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
}
