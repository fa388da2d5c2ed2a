import { Findings } from "../../src/core/findings.ts";
import { unwatched } from "../../src/core/task.ts";
import { Composer } from "../../src/edit/composer.ts";
import { composeProgramme } from "../../src/edit/programme.ts";
import { storedEdit } from "../../src/edit/stored.ts";
import { createContext } from "../../src/project/context.ts";
import { Session } from "../../src/project/session.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { inspectTimeline } from "../../src/tools/inspect-timeline.ts";
import { organizeAssets } from "../../src/tools/organize-assets.ts";
import { performEdit } from "../../src/tools/perform-edit.ts";
import { scratchFolder } from "./folders.ts";
import { testEnvironment } from "./runtime.ts";

/** Projects share a cache, so that each file is probed once. */
const shared = readSettings(testEnvironment());

/** A new project in this process, with `paths` imported. */
export async function projectWith(...paths) {
  const session = new Session({ settings: { ...shared, projectsFolder: scratchFolder() } });
  const { assets } = await organizeAssets({ import: paths }, { session });
  const attempt = (...operations) => performEdit({ operations }, { session });
  const stored = () => storedEdit(session.project).edit;
  return {
    session,
    ids: assets.map(({ id }) => id),
    attempt,
    stored,
    view: (cursor) => inspectTimeline({ cursor }, { session }),
    /** A batch that must be accepted. */
    edit: async (...operations) => accepted(await attempt(...operations)),
    /** The programme as it would be exported. */
    async strip() {
      const findings = new Findings();
      const composer = new Composer(createContext(session, unwatched()));
      const programme = await composeProgramme(stored(), composer, findings);
      if (!programme || findings.errors.length > 0) throw new Error(JSON.stringify(findings.errors));
      return programme.strip;
    },
  };
}

export function accepted(reply) {
  if (!reply.ok) throw new Error(JSON.stringify(reply));
  return reply;
}

/** An export through a client, which must succeed. */
export async function exported({ call }, request) {
  const queued = await call("prepare_export", request);
  if (!queued.job_id) throw new Error(JSON.stringify(queued.errors));
  const ended = await call("inspect_export_progress", { job_id: queued.job_id, wait_seconds: 170 });
  if (!ended.output_path) throw new Error(JSON.stringify(ended.errors));
  return ended;
}

/** A command that names a clip by its number. */
export function on(number, type, fields = {}) {
  return { type, clip_id: `clip_${String(number).padStart(3, "0")}`, ...fields };
}

export function add(asset_id, fields = {}) {
  return { type: "add_clip", asset_id, ...fields };
}

export function effect(number, name, params = {}, fields = {}) {
  return on(number, "add_effect", { effect: name, params, ...fields });
}
