import { suggest } from "../core/suggest.ts";
import type { Operation, OperationSpec } from "./definition.ts";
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

export function operationNamed(name: string): Operation | undefined {
  return BY_NAME.get(name);
}

export function unknownOperation(name: string): string {
  return `There is no operation "${name}". ${suggest(name, [...BY_NAME.keys()])}`;
}

/** Whether any of the operations may change the size, or the frame rate. */
export function changes(specs: readonly OperationSpec[], what: Operation["changes"]): boolean {
  return specs.some(({ op }) => BY_NAME.get(op)?.changes === what);
}
