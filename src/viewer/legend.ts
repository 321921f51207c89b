import { isObject } from "../core/json.ts";
import type { GradingScale } from "../features/calibrate/index.ts";
import type { RunMetric } from "../results/attempts.ts";
import { wordings } from "../scorers/judge/wording.ts";

/** What a rater must know to grade on the judge's terms. It is the same for every answer. */
export interface Legend {
  /** What the grades mean, and which of them pass. */
  readonly scale: string;
  /** The judge's own instructions, with its criteria and its rubric. */
  readonly instructions?: string;
}

export function legendOf(metric: RunMetric, grading: GradingScale): Legend {
  const { prompt } = metric.scorer?.identity ?? {};
  return {
    scale: [meaningOf(metric, grading), criteriaOf(metric), passMarkOf(metric, grading)].filter(Boolean).join(" "),
    instructions: typeof prompt === "string" ? forPeople(prompt) : undefined,
  };
}

function meaningOf({ name, neutral }: RunMetric, { kind, grades, scale: [min, max] }: GradingScale): string {
  if (kind === "rate") {
    return neutral
      ? `Pass if "${name}" is true of the answer, good or bad. Otherwise fail.`
      : "Pass if the answer does what is required. Otherwise fail.";
  }
  if (grades) return `From worst to best: ${grades.map(({ name, value }) => `${name} (${value})`).join(", ")}.`;
  return neutral ? `From ${min} to ${max}.` : `${min} is the worst and ${max} the best.`;
}

function criteriaOf({ name, scorer }: RunMetric): string | undefined {
  const criteria = isObject(scorer?.identity.criteria) ? Object.keys(scorer.identity.criteria) : [];
  if (name === scorer?.name) return criteria.length > 1 ? `Give the mean of ${criteria.join(", ")}.` : undefined;
  const own = criteria.find((key) => name === `${scorer?.name}.${key}`);
  return own && `Grade only ${own}.`;
}

function passMarkOf({ decides, scorer }: RunMetric, { kind }: GradingScale): string | undefined {
  const passAt = scorer?.identity.passAt;
  return decides && kind !== "rate" && typeof passAt === "number" ? `The pass mark is ${passAt}.` : undefined;
}

/** A built-in prompt ends with what only a model needs, and with a rule that the page shows on the cases it is for. */
function forPeople(prompt: string): string {
  const ends = Object.values(wordings)
    .flatMap(({ unanswerable, fenced }) => [prompt.indexOf(unanswerable), prompt.indexOf(fenced)])
    .filter((index) => index > 0);
  return prompt.slice(0, Math.min(prompt.length, ...ends)).trim();
}
