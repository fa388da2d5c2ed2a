import { shippedFile } from "../runtime/shipped.ts";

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
