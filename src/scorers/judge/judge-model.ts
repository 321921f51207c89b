import * as z from "zod";
import { invalid } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { isSdkModel, modelOptions } from "../../core/model-spec.ts";
import type { Resources } from "../../core/resources.ts";

/** A preset gives a judge's settings and leaves its id to `--judge`. */
export const judgeSpec = z.union([...modelOptions.shape.id.options, modelOptions.partial({ id: true })]);
type JudgeSpec = z.output<typeof judgeSpec>;

/** Servers that their users run, where a name moves only when they move it. */
const selfHosted = ["llamacpp", "compatible", "endpoint"];
const datedVersion = /(?:\d{4}-\d{2}-\d{2}|[-@]\d{8}|-\d{4}|-\d{2}-\d{2}|[-@]00\d)(?:$|[-:])/;

/** Whether a `provider:model` id may come to name another model, going by its spelling alone. */
export function isMovingAlias(id: string): boolean {
  const [provider = "", ...rest] = id.split(":");
  const name = rest.join(":");
  if (/(?:^|[-:@/])latest$/.test(name)) return true;
  if (provider === "ollama") return !name.includes(":");
  const isHosted = !selfHosted.includes(provider) || /(?:^|\/)(?:gpt-\d|o\d|claude-|gemini-)/.test(name);
  return isHosted && !datedVersion.test(name);
}

export async function judgeModel(scorer: string, spec: JudgeSpec | undefined, resources: Resources): Promise<Model> {
  const { id, ...settings } = typeof spec === "string" || isSdkModel(spec) ? { id: spec } : { ...spec };
  if (!id) {
    throw invalid(`the judge "${scorer}" has no model`, {
      fix: "pass --judge provider:model, or set its `model` in the suite",
    });
  }
  const model = await resources.model({ ...settings, id });
  if (isMovingAlias(model.id)) {
    resources.notify(
      `The judge ${model.id} may be a moving alias: if the model behind it changes, so do the scores. Name a fixed version where there is one.`,
    );
  }
  return model;
}
