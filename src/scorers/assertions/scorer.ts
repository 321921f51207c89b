import type * as z from "zod";
import type { Answer } from "../../core/answer.ts";
import type { Case } from "../../core/case.ts";
import { fieldOf } from "../../core/case-field.ts";
import { invalid, messageOf, problemsOf, StopRun } from "../../core/errors.ts";
import { isList, isObject, type Json, jsonIn, textOf } from "../../core/json.ts";
import type { embedderSpec } from "../../core/model-spec.ts";
import { failed, type Outcome, skipped } from "../../core/outcome.ts";
import type { Resources } from "../../core/resources.ts";
import type { Score, Scorer } from "../../core/scorer.ts";
import type { StepContext } from "../../core/step.ts";
import { clip } from "../../core/wording.ts";
import { schemaCompiler } from "../../text/json-schema.ts";
import { judge } from "../judge/judge.ts";
import type { JudgeOptions } from "../judge/options.ts";
import { similar } from "../similar.ts";
import { checkMetric, verdict } from "../verdict.ts";
import { type AssertionCheck, assertionReader } from "./read.ts";

const name = "assertions";

interface AssertionsOptions {
  readonly every?: readonly Json[];
  readonly model?: Exclude<JudgeOptions["model"], unknown[]>;
  readonly embedder?: z.output<typeof embedderSpec>;
}

export async function assertionsScorer(options: AssertionsOptions, resources: Resources): Promise<Scorer> {
  const { every = [], model, embedder } = options;
  const read = assertionReader(await schemaCompiler(resources.notify));
  const graders = {
    judge: model === undefined ? undefined : await judge.build({ name, model }, resources),
    embedder: embedder === undefined ? undefined : await similar.build({ name, model: embedder }, resources),
  };

  function checkOf(assertion: Json): AssertionCheck {
    const check = read(assertion);
    if (!isGraded(check) || graders[check.by]) return check;
    const key = check.by === "judge" ? "model" : "embedder";
    throw invalid(`${shown(assertion)} needs a model`, { fix: `give the scorer one: assertions: { ${key}: … }` });
  }
  for (const assertion of every) checkOf(assertion);

  function assertionsOf(testCase: Case): readonly Json[] | undefined {
    const written = fieldOf(testCase, name);
    const own = typeof written === "string" ? (jsonIn(written) ?? written) : written;
    if (own === undefined) return every.length > 0 ? every : undefined;
    return [...every, ...(isList(own) ? own : [own])];
  }

  async function outcomeOf(
    assertion: Json,
    testCase: Case,
    answer: Answer,
    step: StepContext,
  ): Promise<Outcome<Score>> {
    const check = checkOf(assertion);
    if (check.by === "todo") return failed(`still to do: ${check.todo}`);
    const decided = (holds: boolean, reason?: string): Outcome<Score> =>
      verdict(holds !== check.isNegated ? undefined : [`fails ${shown(assertion)}`, reason ?? []].flat().join(": "));
    if (check.by === "text") {
      const { text, alsoSaid } = answer;
      return decided(check.holds(text) || (check.isNegated && alsoSaid !== undefined && check.holds(alsoSaid)));
    }
    const { value: outcome } = await step.call<Outcome<Score>>(
      { key: textOf(assertion), timeout: step.timeout, keep: (one) => one.status === "ok" },
      async (within): Promise<Outcome<Score>> =>
        (await graders[check.by]?.score(asking(testCase, check), answer, within))?.[name] ?? skipped("it has no model"),
    );
    if (outcome.status === "skipped") return failed(`${shown(assertion)}: ${outcome.reason}`);
    if (outcome.status === "error") return outcome;
    const { value, pass = false, reason } = outcome.value;
    return check.by === "judge"
      ? decided(pass, reason)
      : decided(value >= check.threshold - Number.EPSILON, `its cosine is ${value}`);
  }

  async function scoreAll(
    all: readonly Json[],
    testCase: Case,
    answer: Answer,
    step: StepContext,
  ): Promise<Outcome<Score>> {
    // A `todo` that is no assertion, such as a transform of the answer, may change what the others would say.
    const overriding = all.filter((one) => isObject(one) && one.type === undefined);
    const [faults, errors]: [string[], string[]] = [[], []];
    for (const assertion of overriding.length > 0 ? overriding : all) {
      const outcome = await outcomeOf(assertion, testCase, answer, step).catch((error) => {
        if (error instanceof StopRun || step.signal.aborted) throw error;
        return failed(messageOf(error));
      });
      if (outcome.status === "error") errors.push(outcome.message);
      if (outcome.status === "ok" && outcome.value.reason) faults.push(outcome.value.reason);
    }
    if (faults.length > 0) return verdict(faults.join("; "));
    return errors.length > 0 ? failed(errors.join("; ")) : verdict(undefined);
  }

  return {
    name,
    // A run knows by this kind that a scorer without a judge costs money.
    kind: graders.embedder && !graders.judge ? "similar" : name,
    identity: { every, judge: graders.judge?.identity, embedder: graders.embedder?.identity },
    metrics: [checkMetric(name)],
    reads: [name],
    models: graders.judge?.models,
    embedder: graders.embedder?.embedder,
    applies: (testCase) => (assertionsOf(testCase) ? [name] : []),
    async score(testCase, answer, step) {
      const all = assertionsOf(testCase);
      return { [name]: all ? await scoreAll(all, testCase, answer, step) : skipped("the case has no assertions") };
    },
    verify: (testCase) =>
      (assertionsOf(testCase) ?? []).flatMap((assertion) => {
        try {
          checkOf(assertion);
          return [];
        } catch (error) {
          return problemsOf(error).map(({ message, fix }) => (fix ? `${message}; ${fix}` : message));
        }
      }),
    preview: (testCase, answer) =>
      (assertionsOf(testCase) ?? [])
        .map(checkOf)
        .flatMap((check) => (isGraded(check) && graders[check.by]?.preview?.(asking(testCase, check), answer)) || []),
  };
}

type GradedCheck = Extract<AssertionCheck, { by: "judge" | "embedder" }>;
const isGraded = (check: AssertionCheck): check is GradedCheck => check.by === "judge" || check.by === "embedder";

/** The case with one assertion as all that is expected of it. */
function asking(testCase: Case, check: GradedCheck): Case {
  const { criterion, reference, references }: Partial<Case> = check;
  return { ...testCase, criterion, reference, references, expect_refusal: undefined };
}

function shown(assertion: Json): string {
  const { type = "", value } = isObject(assertion) ? assertion : { value: assertion };
  return value === undefined ? textOf(type) : `${textOf(type)} ${clip(JSON.stringify(value), 120)}`;
}
