import { Liquid, LiquidError } from "liquidjs";
import { type InvalidInput, messageOf } from "../../core/errors.ts";
import { type Json, type JsonObject, textOf } from "../../core/json.ts";
import type { Prompt, Template } from "../../core/resources.ts";
import { faultIn, unknownName } from "./fault.ts";

const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  lenientIf: true,
  templates: {},
  // Otherwise a case that lacks a field named `size` gets 0 for it.
  globals: { size: undefined },
  outputEscape: (value: Json | undefined) => (value === undefined ? "" : textOf(value)),
  // Rendering is synchronous, so a step's timeout could not stop a runaway loop.
  renderLimit: 2_000,
  memoryLimit: 50_000_000,
});
for (const readsFiles of ["include", "render", "layout"]) delete liquid.tags[readsFiles];

/** Liquid writes nothing for a field that has an operator's name. */
const bareOperator = /\{\{-?\s*(and|or|not|contains)\s*-?\}\}/;

export function compileLiquid(prompt: Prompt): Template {
  const operator = bareOperator.exec(prompt.text);
  if (operator) {
    throw faultIn(prompt, operator.index, `"${operator[1]}" is a word of Liquid`, `write {{ ["${operator[1]}"] }}`);
  }
  const parsed = placed(prompt, {}, () => liquid.parse(prompt.text));
  return {
    names: placed(prompt, {}, () => liquid.globalVariablesSync(parsed, { partials: false })),
    // A copy, because `increment` writes to the scope.
    render: (scope) => placed(prompt, scope, () => liquid.renderSync(parsed, { ...scope })),
  };
}

function placed<T>(prompt: Prompt, scope: JsonObject, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw explain(prompt, scope, error);
  }
}

function explain(prompt: Prompt, scope: JsonObject, error: unknown): InvalidInput {
  const offset = LiquidError.is(error) ? error.token.begin : 0;
  const message = messageOf(error).replace(/, line:\d+, col:\d+$/, "");
  const name = /^undefined variable: (.*)$/.exec(message)?.[1];
  return name === undefined ? faultIn(prompt, offset, message) : unknownName(prompt, offset, name, scope);
}
