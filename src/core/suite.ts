import type { Case } from "./case.ts";
import { fieldOf } from "./case-field.ts";
import type { Scorer } from "./scorer.ts";
import type { Secrets } from "./secrets.ts";
import type { Question, Target } from "./target.ts";

/** A target with the settings that every kind shares. */
export interface SuiteTarget extends Target {
  readonly name: string;
  readonly fields: readonly string[];
  readonly concurrency?: number;
  /** In seconds. */
  readonly timeout?: number;
}

/** The working parts of a suite: all that the engine needs. */
export interface Parts {
  /** Absent when stored answers are scored again. */
  readonly target?: SuiteTarget;
  readonly scorers: readonly Scorer[];
  readonly secrets: Secrets;
}

export function questionOf(testCase: Case, fields: readonly string[]): Question {
  const choices = testCase.choices && { choices: testCase.choices };
  return {
    id: testCase.id,
    input: testCase.input,
    fields: { ...choices, ...Object.fromEntries(fields.map((name) => [name, fieldOf(testCase, name) ?? null])) },
    ...choices,
  };
}
