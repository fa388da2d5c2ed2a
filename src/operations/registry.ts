import { Failure } from "../core/problem.ts";
import { suggest } from "../core/suggest.ts";
import type { Operation } from "./definition.ts";
import { EFFECTS } from "./effects/index.ts";
import { SPEECH_OPERATIONS } from "./speech/index.ts";
import { TEXT_OPERATIONS } from "./text/index.ts";
import { TRACKING_OPERATIONS } from "./tracking/index.ts";
import { TRANSFORMS } from "./transforms/index.ts";

export const OPERATIONS: readonly Operation[] = [
  ...TRANSFORMS,
  ...SPEECH_OPERATIONS,
  ...TRACKING_OPERATIONS,
  ...EFFECTS,
  ...TEXT_OPERATIONS,
];

const BY_NAME = new Map(OPERATIONS.map((operation) => [operation.name, operation]));

export function operationNamed(name: string): Operation {
  const operation = BY_NAME.get(name);
  if (operation) return operation;
  const message = `There is no operation "${name}". ${suggest(name, [...BY_NAME.keys()])}`;
  throw new Failure("schema_invalid", message, { field: "op", value: name });
}
