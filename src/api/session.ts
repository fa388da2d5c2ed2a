import { join, parse } from "node:path";
import { Library, type Shelves } from "../catalog/library.ts";
import { WorkingSet } from "../catalog/working-set.ts";
import type { Task } from "../core/task.ts";
import { Jobs } from "../project/jobs.ts";
import { Project } from "../project/project.ts";
import { Runtime } from "../runtime/runtime.ts";
import { readSettings, type Settings } from "../runtime/settings.ts";
import { checkInside, resolvePath } from "./paths.ts";

export interface SessionOptions {
  /** Work in this folder, and touch no file outside it and the allowed ones. */
  project?: string | undefined;
  allow?: readonly string[] | undefined;
  /** Keep to the project and the allowed folders even if neither is given. */
  confined?: boolean | undefined;
  /** Default: from the environment. */
  settings?: Settings | undefined;
}

export const DEFAULT_PROJECT = "default";

/** The state that calls share: one for a server process, a command, or a program that uses the library. */
export class Session {
  readonly options: SessionOptions;
  readonly runtime: Runtime;
  readonly jobs = new Jobs(() => this.project.jobs);
  /** Files that this process wrote, each with the state that it left it in. */
  readonly outputs = new Map<string, string>();
  /** The project that the session starts in, and where the named ones are. */
  readonly defaultFolder: string;
  readonly projectsFolder: string;
  #shelves: Shelves;

  constructor(options: SessionOptions = {}) {
    this.options = options;
    this.runtime = new Runtime(options.settings ?? readSettings());
    const given = options.project && resolvePath(options.project, process.cwd());
    this.projectsFolder = given
      ? join(given, ".reelwright", "projects")
      : this.runtime.settings.projectsFolder;
    this.defaultFolder = given || join(this.projectsFolder, DEFAULT_PROJECT);
    this.#shelves = this.#shelvesOf(new Project(this.defaultFolder));
  }

  get project(): Project {
    return this.#shelves.project;
  }

  /** Makes another project the current one. Calls that are under way keep to the old one. */
  use(project: Project): void {
    this.#shelves = this.#shelvesOf(project);
  }

  /** A view of the footage for one call. */
  library(task: Task): Library {
    return new Library(this.#shelves, task);
  }

  #shelvesOf(project: Project): Shelves {
    const { allow = [], confined } = this.options;
    const cwd = process.cwd();
    const given = this.options.project && this.defaultFolder;
    // Desktop clients start servers in the root folder, which is no place for a relative path.
    const base = given || (cwd === parse(cwd).root ? project.folder : cwd);
    const folders = [
      ...new Set([
        given || project.folder,
        project.folder,
        ...allow.map((folder) => resolvePath(folder, cwd)),
      ]),
    ];
    const locate = async (typed: string): Promise<string> => {
      const path = resolvePath(typed, base);
      if (confined || given || allow.length > 0) checkInside(path, folders);
      return path;
    };
    return { runtime: this.runtime, project, workingSet: new WorkingSet(project), locate };
  }
}
