/** Something that a call's result depends on, and that may change while the call runs. */
export type Input =
  | { kind: "file" | "track choice"; path: string }
  | { kind: "transcript"; fingerprint: string; stream: number }
  | { kind: "asset"; id: string }
  | { kind: "group"; name: string }
  | { kind: "timeline" };

/** What a call has read: for each `Input`, as JSON, the state that it was in. */
export type Inputs = Map<string, string>;

export function hasReadTimeline(inputs: Inputs): boolean {
  return inputs.has(JSON.stringify({ kind: "timeline" } satisfies Input));
}
