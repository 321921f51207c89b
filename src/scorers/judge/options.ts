import * as z from "zod";
import { invalid } from "../../core/errors.ts";
import { nameKey } from "../../core/names.ts";
import { metricName } from "../metric-name.ts";
import { correctness, type Grading, labelGrading, passGrading, scaleGrading } from "./grading.ts";
import { judgeSpec } from "./judge-model.ts";
import { languages } from "./wording.ts";

export const language = z.enum(languages).optional().describe("The language of the built-in prompt. Default: en.");

export const judgeOptions = z.strictObject({
  name: metricName.describe('The name of the metric. Default: "judge".'),
  model: z
    .union([...judgeSpec.options, z.array(judgeSpec).min(1)])
    .optional()
    .describe("The judge's model, or a list of models for a panel. --judge supplies or replaces it."),
  scale: z.tuple([z.number(), z.number()]).optional().describe("The lowest and highest score, such as [1, 5]."),
  labels: z
    .union([z.literal("correctness"), z.record(z.string().min(1), z.number())])
    .optional()
    .describe('Each label and its value, or "correctness" for correct (1), partial (0.5) and incorrect (0).'),
  criteria: z
    .record(z.string().min(1), z.string())
    .optional()
    .describe("Criteria to score in one call, each a key and its description. The judge's metric is their mean."),
  passAt: z.number().optional().describe("The lowest score that passes. It makes the judge count toward `pass`."),
  rubric: z.string().optional().describe("Marking instructions to add to the built-in prompt: a file, or the text."),
  prompt: z
    .string()
    .optional()
    .describe("A whole prompt, sent as it is in place of the built-in one: a file, or the text."),
  variables: z
    .record(z.string(), z.string())
    .optional()
    .describe("Other names for the prompt's values, such as { pred: answer }."),
  syntax: z.enum(["liquid", "format"]).optional().describe("The prompt's syntax. Default: detected."),
  language,
  emptyScore: z
    .number()
    .optional()
    .describe("The score of an empty answer, given without asking the judge. Default: the lowest."),
  takes: z.int().min(1).max(100).optional().describe("How many times each model is asked. Default: 1."),
  combine: z
    .enum(["mean", "median", "majority"])
    .optional()
    .describe("How a panel's verdicts combine. Default: mean on a scale, otherwise majority."),
  minAgreement: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe("The least agreement with people's labels, as calibrate last measured it. It adds a gate."),
});
export type JudgeOptions = z.output<typeof judgeOptions>;

/** The grading that the options ask for, once the rules that span several of them hold. */
export function gradingOf(options: JudgeOptions): Grading {
  const { name = "judge", scale, criteria } = options;
  const labels = options.labels === "correctness" ? correctness : options.labels;
  const refuse = (message: string, fix: string): never => {
    throw invalid(`the judge "${name}" ${message}`, { fix });
  };
  if (scale && labels) refuse("has both a scale and labels", "keep one of the two");
  if (scale && scale[0] >= scale[1])
    refuse("has a scale that does not rise", "write the lowest score first, as in [1, 5]");
  if (labels && new Set(Object.values(labels)).size < 2) {
    refuse("needs labels of at least two different values", "for example, labels: { good: 1, bad: 0 }");
  }
  if (criteria && Object.keys(criteria).length === 0) refuse("has no criteria", "add one, or remove `criteria`");
  for (const names of [Object.keys(labels ?? {}), Object.keys(criteria ?? {})]) {
    const twin = names.find((one, index) => names.findIndex((other) => nameKey(other) === nameKey(one)) < index);
    if (twin) refuse(`has "${twin}" in two spellings`, "a reply could not tell them apart, so rename one");
  }
  const grading = scale ? scaleGrading(scale) : labels ? labelGrading(labels) : passGrading;
  const [min, max] = grading.scale;
  for (const key of ["passAt", "emptyScore"] as const) {
    const value = options[key];
    if (value !== undefined && (value < min || value > max)) {
      refuse(`has ${key} ${value}, which is off its scale of ${min} to ${max}`, `change ${key}, or set \`scale\``);
    }
  }
  if (labels && options.emptyScore !== undefined && !Object.values(labels).includes(options.emptyScore)) {
    refuse(`has no label worth emptyScore ${options.emptyScore}`, "use the value of one of its labels");
  }
  return grading;
}
