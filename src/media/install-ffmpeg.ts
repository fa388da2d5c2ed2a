import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { type Binaries, findBinaries } from "./binaries.ts";

type Command = readonly [program: string, ...args: string[]];

const STATIC_PACKAGES = ["ffmpeg-static", "@derhuerst/ffprobe-static"];

/** Each system's way to an FFmpeg with libx264 and libass. The first whose program is there is used. */
const PACKAGE_MANAGERS: readonly { asRoot: boolean; commands: readonly Command[] }[] = [
  {
    asRoot: true,
    commands: [
      ["apt-get", "update"],
      ["apt-get", "install", "-y", "--no-install-recommends", "ffmpeg"],
    ],
  },
  { asRoot: true, commands: [["dnf", "install", "-y", "ffmpeg"]] },
  { asRoot: true, commands: [["pacman", "-S", "--noconfirm", "--needed", "ffmpeg"]] },
  { asRoot: true, commands: [["zypper", "--non-interactive", "install", "ffmpeg"]] },
  { asRoot: true, commands: [["apk", "add", "ffmpeg"]] },
  { asRoot: false, commands: [["brew", "install", "ffmpeg-full"]] },
  {
    asRoot: false,
    commands: [["winget", "install", "--id", "Gyan.FFmpeg", "--exact", "--accept-source-agreements"]],
  },
];

/** Finds a capable FFmpeg, or installs one and says each command first. For set-up only: the server never calls it. */
export async function ensureFfmpeg(say: (line: string) => void): Promise<Binaries> {
  const { execa } = await import("execa");
  // A chosen FFmpeg is the only candidate, so installing another would not help.
  const ways = process.env.REELWRIGHT_FFMPEG ? [] : [staticDownloads(), systemInstall()];
  for (const commands of ways) {
    if (await findBinaries().catch(() => undefined)) break;
    for (const [program, ...args] of commands) {
      say(`No usable FFmpeg yet. Running: ${[program, ...args].join(" ")}`);
      await execa(program, args, { stdin: "inherit", stdout: 2, stderr: "inherit", reject: false });
    }
  }
  return findBinaries();
}

/** npm may have installed the optional packages without running the scripts that fetch their binaries. */
function staticDownloads(): Command[] {
  const { resolve } = createRequire(import.meta.url);
  try {
    return STATIC_PACKAGES.map((name) => [process.execPath, join(dirname(resolve(name)), "install.js")]);
  } catch {
    return [];
  }
}

function systemInstall(): Command[] {
  const manager = PACKAGE_MANAGERS.find(({ commands }) => isOnPath(commands[0]?.[0] ?? ""));
  const needsSudo = manager?.asRoot && process.getuid?.() !== 0;
  return (manager?.commands ?? []).map((command) => (needsSudo ? ["sudo", ...command] : command));
}

function isOnPath(program: string): boolean {
  const folders = (process.env.PATH ?? "").split(delimiter);
  // winget is an app alias, which a look at the file system does not find.
  return program === "winget"
    ? process.platform === "win32"
    : folders.some((folder) => existsSync(join(folder, program)));
}
