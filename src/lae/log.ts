import { createWriteStream, type WriteStream } from "node:fs";
import { finished } from "node:stream/promises";
import { messageOf } from "../core/errors.ts";
import { isList, isObject, type Json, textOf } from "../core/json.ts";
import type { TakenStep } from "../engine/events.ts";
import { duration } from "../report/phrases.ts";
import { inert } from "../report/screen.ts";
import { judgeName, rubrics, timestampOf } from "./result.ts";
import type { EvaluationSettings, Notify } from "./settings.ts";

/** `evaluation.log`, which grows as answers and verdicts come, so that it can be followed and outlasts a crash. */
export class Log {
  readonly #file: string;
  readonly #level: EvaluationSettings["logLevel"];
  readonly #notify: Notify;
  #stream?: WriteStream;
  #written?: Promise<void>;

  constructor(file: string, level: EvaluationSettings["logLevel"], notify: Notify) {
    this.#file = file;
    this.#level = level;
    this.#notify = notify;
  }

  readonly onStep = (taken: TakenStep): void => {
    if (taken.by !== "target" && taken.by !== judgeName) return;
    if (this.#stream === undefined) {
      this.#stream = createWriteStream(this.#file, { flags: "a" });
      this.#written = finished(this.#stream).catch((error) =>
        this.#notify(`the log is cut short: ${messageOf(error)}`),
      );
    }
    const verdict = taken.step.scores?.[judgeName];
    const error = verdict?.status === "error" ? verdict.message : taken.step.error;
    const isWanted = error === undefined ? ["DEBUG", "INFO"].includes(this.#level) : this.#level !== "CRITICAL";
    if (isWanted) this.#stream.write(entryOf(taken, error));
  };

  async close(): Promise<void> {
    this.#stream?.end();
    await this.#written;
  }
}

function entryOf({ run, position, by, step, detail }: TakenStep, error: string | undefined): string {
  const score = (metric: string): number | undefined => {
    const outcome = step.scores?.[metric];
    return outcome?.status === "ok" ? outcome.value.value : undefined;
  };
  const scores = rubrics.map((rubric) => `${rubric} ${score(`${judgeName}.${rubric}`)}`).join(", ");
  const title = `sample ${position - 1}, ${by === "target" ? "model" : "judge"}, run ${run}`;
  return [
    `${timestampOf(Date.now())} - ${error === undefined ? "INFO" : "ERROR"} - ${title}\n`,
    ...detail.spans.flatMap(({ kind, input, output }) =>
      kind === "model" ? [part("prompt", promptIn(input)), part("reply", output)] : [],
    ),
    part("scores", score(judgeName) === undefined ? undefined : `global ${score(judgeName)}, ${scores}`),
    part("error", error),
    part("latency", duration(step.seconds)),
  ].join("");
}

/** The texts of a request, in any provider's form. */
function promptIn(request: Json | undefined): string {
  if (isList(request)) return request.map(promptIn).join("\n\n");
  if (!isObject(request)) return typeof request === "string" ? request : "";
  const { system, systemInstruction, prompt, messages, contents, content, parts, text } = request;
  const texts = [system ?? systemInstruction, prompt ?? messages ?? contents ?? content ?? parts ?? text];
  return promptIn(texts.filter((found) => found !== undefined));
}

/** Indented, so that no answer can pass for an entry. */
function part(label: string, value: Json | undefined): string {
  return value === undefined ? "" : `  ${label}: ${inert(textOf(value)).replaceAll("\n", "\n    ")}\n`;
}
