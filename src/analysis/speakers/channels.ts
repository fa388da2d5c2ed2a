import type { Turn } from "../../core/speakers.ts";
import type { Task } from "../../core/task.ts";
import { hasPersonalChannels, type Source, trackOf } from "../../media/source.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { syncFiles } from "../sync/index.ts";

const VERSION = 1;

/** Who speaks when in a file with a person on each channel, by their levels. Empty for any other. */
export async function channelTurns(runtime: Runtime, source: Source, task: Task): Promise<Turn[]> {
  if (!hasPersonalChannels(source)) return [];
  return runtime.cache.remember(["channel-turns", VERSION, trackOf(source)], task, async (shared) => {
    const alone = { file: source, speaker: null, channelSpeakers: [], stated: 0 };
    const { turns } = await syncFiles(runtime, [alone], shared);
    const order = [...new Set(turns.map(({ speaker }) => speaker))];
    return turns.map((turn) => ({ ...turn, speaker: `S${order.indexOf(turn.speaker) + 1}` }));
  });
}
