import type { Place } from "./errors.ts";
import type { Json, JsonObject } from "./json.ts";

export const checkNames = ["contains", "forbidden", "citation", "refusal"] as const;
export type CheckName = (typeof checkNames)[number];

/** A question and what a right answer must satisfy. Its keys are spelt as in case files, prompts and `where`. */
export interface Case {
  readonly id: string;
  readonly input: Json;
  readonly reference?: string;
  /** One spelling per category: that of the first case which has it. */
  readonly category?: string;
  readonly must_include: readonly string[];
  readonly must_not_include: readonly string[];
  /** The documents that should be retrieved. */
  readonly sources: readonly string[];
  readonly expect_refusal?: boolean;
  readonly criterion?: string;
  /** Without this list, `contains`, `forbidden` and `refusal` apply wherever their field is filled. */
  readonly checks?: readonly CheckName[];
  /** Every other field of the case, under the name that its file gives it. */
  readonly fields: JsonObject;
}

export interface PlacedCase {
  readonly case: Case;
  readonly place: Place;
}
