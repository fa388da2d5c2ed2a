import { expect, test } from "vitest";
import { readWorkflow, withParameters } from "../../src/generation/workflow.ts";

const workflow = {
  3: { class_type: "KSampler", inputs: { seed: 1, positive: ["6", 0] } },
  6: { class_type: "CLIPTextEncode", inputs: { text: "a" }, _meta: { title: "Prompt v1.2" } },
  7: { class_type: "CLIPTextEncode", inputs: { text: "b" } },
};

test.each([
  [{ "6.text": "fox", "3.seed": 7 }],
  [{ "Prompt v1.2.text": "fox", "KSampler.seed": 7 }],
  [{ 6: { text: "fox" }, seed: 7 }],
])("%j sets those inputs in a copy, and no others", (parameters) => {
  const inputs = (nodes) => Object.values(nodes).map((node) => node.inputs);
  expect(inputs(withParameters(workflow, parameters))).toEqual([
    { seed: 7, positive: ["6", 0] },
    { text: "fox" },
    { text: "b" },
  ]);
  expect(workflow[3].inputs.seed).toBe(1);
});

test.each([
  ["text", "Name one of: 6.text, 7.text."],
  ["3.sead", 'Did you mean "3.seed"?'],
])("the parameter %s is refused, with the fix", (name, fix) => {
  expect(() => withParameters(workflow, { [name]: 1 })).toThrow(fix);
});

test("a whole request to ComfyUI serves as its workflow", () => {
  expect(readWorkflow({ prompt: workflow, client_id: "x" })).toEqual(workflow);
});

test.each([
  [{ nodes: [], links: [] }, "Export (API)"],
  [{ 1: { inputs: {} } }, "at 1.class_type"],
  [{}, "API format"],
  [null, "API format"],
])("%j is no workflow", (content, cause) => {
  expect(() => readWorkflow(content)).toThrow(cause);
});
