import type { ErrorObject, ValidateFunction } from "ajv";
import * as z from "zod";
import { invalid, messageOf } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { type Resources, scorerKind } from "../core/resources.ts";
import type { Scorer } from "../core/scorer.ts";
import { parseAnswer } from "./json-answer.ts";
import { metricName } from "./metric-name.ts";
import { withinTimeLimit } from "./time-limit.ts";
import { checkMetric, verdict } from "./verdict.ts";

const path = z.string().min(1).describe("A JSON Schema file, in JSON or YAML.");

export const schema = scorerKind({
  options: z.union([
    path,
    z.strictObject({
      schema: z.union([path, z.record(z.string(), z.unknown())]).describe("A JSON Schema, or its file."),
      name: metricName.describe('The metric\'s name. Default: "schema".'),
    }),
  ]),
  async build(options, resources): Promise<Scorer> {
    const { schema: given, name = "schema" } = typeof options === "string" ? { schema: options } : options;
    const file = typeof given === "string" ? given : undefined;
    const definition = file === undefined ? (given as JsonObject) : await read(file, resources);
    const validate = await compile(definition, file, resources);
    return {
      name,
      kind: "schema",
      identity: { schema: definition },
      metrics: [checkMetric(name)],
      applies: () => [name],
      score(_, answer) {
        const parsed = parseAnswer(answer);
        if ("fault" in parsed) return { [name]: verdict(parsed.fault) };
        const valid = withinTimeLimit("the schema", () => validate(parsed.value));
        return { [name]: verdict(valid ? undefined : describe(validate.errors ?? [])) };
      },
    };
  },
});

async function read(file: string, resources: Resources): Promise<JsonObject> {
  const [text, { parseDocument }] = await Promise.all([resources.readText(file), import("yaml")]);
  const document = parseDocument(text);
  const [error] = document.errors;
  if (error) throw invalid(error.message.replace(/ at line .*/s, ""), { file, line: error.linePos?.[0].line });
  const definition: unknown = document.toJS();
  if (!isObject(definition)) throw invalid("a schema must be an object", { file, fix: 'as in { "type": "object" }' });
  return definition;
}

async function validatorFor(draft: string): Promise<typeof import("ajv").Ajv> {
  if (/draft-0[67]/.test(draft)) return (await import("ajv")).Ajv;
  if (draft.includes("2019-09")) return (await import("ajv/dist/2019.js")).Ajv2019;
  return (await import("ajv/dist/2020.js")).Ajv2020;
}

async function compile(
  definition: JsonObject,
  file: string | undefined,
  resources: Resources,
): Promise<ValidateFunction> {
  // `$async` would make the validator return a promise, which is always truthy.
  const { $schema, $async: _, ...rules } = definition;
  const [Validator, formats] = await Promise.all([validatorFor(String($schema)), import("ajv-formats")]);
  // A misspelt keyword checks nothing, yet the standard allows it: the user is told, and the run goes on.
  const tell = (message: unknown): void =>
    resources.notify(`${file ?? "schema"}: ${message}`.replace("strict mode: ", ""));
  const logger = { log: tell, warn: tell, error: tell };
  const ajv = new Validator({ allErrors: true, ownProperties: true, strict: false, strictSchema: "log", logger });
  formats.default.default(ajv);
  try {
    return ajv.compile(rules);
  } catch (error) {
    throw invalid(`not a valid JSON Schema: ${messageOf(error)}`, {
      file,
      fix: "use draft 7, 2019-09 or 2020-12 (the default, without $schema), with every $ref inside the schema",
    });
  }
}

function describe(errors: readonly ErrorObject[]): string {
  const faults = errors.slice(0, 5).map(({ instancePath, message, params }) => {
    const detail: unknown = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues;
    return `${instancePath || "the answer"} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
  });
  return faults.join("; ") + (errors.length > faults.length ? `; and ${errors.length - faults.length} more` : "");
}
