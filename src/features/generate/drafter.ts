import type { Case } from "../../core/case.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Model } from "../../core/model.ts";
import type { Resources } from "../../core/resources.ts";
import type { StepContext } from "../../core/step.ts";
import type { GenerateSettings } from "../../suite/generate-options.ts";
import type { SearchableCorpus } from "./corpus.ts";
import type { CategoryCounts } from "./quotas.ts";

/** Why a draft may be dropped, as the summary words it. */
export const dropReasons = {
  unreadable: "the reply could not be read",
  incomplete: "a part of the case is missing",
  invented: "a quote is not in the source that it names",
  unsupported: "a required phrase is not in its sources",
  narrow: "it rests on too few documents",
  inconsistent: "its reference would fail its own checks",
  language: "the question is in the wrong language",
  giveaway: "the question gives its answer away",
  answerable: "the documents do answer it",
  article: "a cited article is not in the corpus",
  repeat: "it repeats another case",
} as const;

export interface Drop {
  readonly reason: keyof typeof dropReasons;
  readonly detail: string;
}

export const drop = (reason: Drop["reason"], detail: string): Drop => ({ reason, detail });

/** A case that has no id yet, with the quotes that it rests on. */
export type DraftCase = Omit<Case, "id" | "input" | "checks"> & {
  readonly input: string;
  readonly evidence: readonly Quote[];
};

export type Quote = { readonly source: string; readonly quote: string };

/** A case that is still to be drafted. It is stored with the run, as the input of a case. */
export type CaseSpec = { readonly category?: string };

/** One try at drafting a case. */
interface DraftAttempt {
  readonly step: StepContext;
  /** The cases there are so far, oldest first. */
  readonly known: readonly Omit<Case, "id">[];
  /** Why the last draft of this case was dropped. */
  readonly lastDrop?: string;
}

/** A way to draft cases: from documents, or from personas. */
export interface Drafter<S extends CaseSpec = CaseSpec> {
  /** All that determines its drafts, besides the model and the specs. */
  readonly identity: JsonObject;
  /** The categories' shares, for a suite that declares no counts. */
  readonly shares?: CategoryCounts;
  /** A spec for each category listed. It depends on nothing else but the seed and the cases that exist. */
  plan(categories: readonly (string | undefined)[], existing: readonly Case[]): S[];
  /** A draft, or why the model's reply held none. */
  draft(spec: S, attempt: DraftAttempt): Promise<DraftCase | string>;
  check(spec: S, draft: DraftCase, step: StepContext): Promise<Drop | undefined>;
}

/** What a drafter is built from. */
export interface DraftingInputs {
  readonly model: Model;
  readonly settings: GenerateSettings;
  readonly resources: Resources;
  readonly seed: number;
  /** The text of `generate.instructions`. */
  readonly instructions?: string;
  readonly counts?: CategoryCounts;
  readonly corpus?: SearchableCorpus;
}
