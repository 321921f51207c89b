import type { Answer } from "./answer.ts";
import type { Case } from "./case.ts";
import type { RunCase, StepDetail } from "./run.ts";
import type { Seal, Secrets } from "./secrets.ts";
import { some } from "./wording.ts";

export type StoredCase = Pick<RunCase, "case" | "seals">;

export interface StoredAnswer extends Pick<StepDetail, "seals"> {
  readonly answer: Answer;
}

/** A case may forbid the first characters of a key, so only whole secrets are hidden in it. */
export function sealCase(real: Case, secrets: Secrets): StoredCase {
  const { value, seals } = secrets.seal(real, false);
  return seals ? { case: value, seals } : { case: real };
}

/** The seals of the text come first. Reasoning is never scored, and has none. */
export function sealAnswer(real: Answer, secrets: Secrets): StoredAnswer {
  const { text, reasoning, ...rest } = real;
  const { value, seals } = secrets.seal({ text, ...rest }, true);
  const answer = seals ? value : real;
  return { answer: reasoning ? { ...answer, reasoning: secrets.hide(reasoning) } : answer, seals };
}

/** The case as it is asked and scored, if it can be told here. */
export function realCase({ case: value, seals }: StoredCase, secrets: Secrets): Case | undefined {
  return seals ? secrets.unseal({ value, seals }) : value;
}

/** The answer as it was given, if it can be told here. `testCase` helps with one of version 0.1, which has no seals. */
export function realAnswer({ answer, seals }: StoredAnswer, secrets: Secrets, testCase?: Case): Answer | undefined {
  const { reasoning, ...value } = answer;
  let real = secrets.unseal({ value, seals }, testCase);
  // Where a case forbids something, a wrong guess could pass the very leak that it looks for.
  if (!real && !seals && testCase?.must_not_include.length === 0) {
    real = secrets.former.restore(value, JSON.stringify(testCase));
  }
  return real && (reasoning === undefined ? real : { ...real, reasoning });
}

/** Why a stored case or answer cannot be used. */
export function whySealed(what: "case" | "answer", seals: readonly Seal[] | undefined): string {
  const variables = [...new Set(seals?.flatMap((seal) => seal?.variable ?? []))];
  const remedy =
    variables.length > 0
      ? `give ${some(variables)} the value that it had then`
      : "put that secret in a variable such as LEAKED_TOKEN";
  const fix = seals ? `${remedy}, or start a new run` : "start a new run";
  return `a secret was hidden in the stored ${what}, and cannot be put back to score it; ${fix}`;
}
