import type Database from "better-sqlite3";
import { TABLES } from "./1-tables.ts";
import { toOneEdit } from "./2-one-edit.ts";
import { TRANSLATIONS } from "./3-translations.ts";
import { GROUPS } from "./4-groups.ts";
import { SPEAKERS } from "./5-speakers.ts";

/** Entry n takes a project from format n to format n + 1. A released entry never changes. */
export const MIGRATIONS: readonly ((database: Database.Database) => void)[] = [
  (database) => database.exec(TABLES),
  toOneEdit,
  (database) => database.exec(TRANSLATIONS),
  (database) => database.exec(GROUPS),
  (database) => database.exec(SPEAKERS),
];
