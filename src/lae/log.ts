import type { Attempt } from "../analysis/attempts.ts";
import { isList, isObject, type Json, textOf } from "../core/json.ts";
import type { RunReader } from "../core/run.ts";
import type { Span } from "../core/step.ts";
import { duration } from "../report/phrases.ts";
import { inert } from "../report/screen.ts";
import { judgeStep, resultOf, rubrics } from "./result.ts";
import type { Settings } from "./settings.ts";

/** A case's part of `evaluation.log`: its prompts, replies, scores and latency. Empty where the level leaves it out. */
export function logEntry(run: RunReader, attempt: Attempt, level: Settings["logLevel"]): string {
  const asked = attempt.answered && run.detail(attempt.answered);
  const { sample_idx, evaluation, metadata } = resultOf(run, attempt, asked);
  const { error, timestamp, generation_time, evaluation_time } = metadata;
  if (level === "CRITICAL" || (error === undefined && level !== "DEBUG" && level !== "INFO")) return "";
  const judged = judgeStep(run, attempt);
  const scores = rubrics.map((rubric) => `${rubric} ${evaluation.scores[rubric]}`).join(", ");
  return [
    `${timestamp} - ${error === undefined ? "INFO" : "ERROR"} - sample ${sample_idx} of run ${run.info.id}\n`,
    ...exchanges("model", asked?.spans ?? []),
    ...exchanges("judge", judged ? run.detail(judged).spans : []),
    error === undefined ? part("scores", `global ${evaluation.score_global}, ${scores}`) : part("error", error),
    part("latency", `model ${duration(generation_time)}, judge ${duration(evaluation_time)}`),
  ].join("");
}

function exchanges(role: string, spans: readonly Span[]): string[] {
  return spans.flatMap(({ kind, input = "", output }) =>
    kind === "model"
      ? [part(`${role} prompt`, promptIn(input)), output === undefined ? "" : part(`${role} reply`, textOf(output))]
      : [],
  );
}

/** The texts of a request, in any provider's form. */
function promptIn(request: Json | undefined): string {
  if (isList(request)) return request.map(promptIn).join("\n\n");
  if (!isObject(request)) return typeof request === "string" ? request : "";
  const { system, systemInstruction, prompt, messages, contents, content, parts, text } = request;
  return promptIn(
    [system ?? systemInstruction, prompt ?? messages ?? contents ?? content ?? parts ?? text].filter(
      (found) => found !== undefined,
    ),
  );
}

/** Indented, so that no answer can pass for an entry. */
function part(label: string, text: string): string {
  return `  ${label}: ${inert(text).replaceAll("\n", "\n    ")}\n`;
}
