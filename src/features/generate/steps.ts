import type { Json } from "../../core/json.ts";
import { ok } from "../../core/outcome.ts";
import type { Scorer } from "../../core/scorer.ts";
import type { StepContext } from "../../core/step.ts";
import type { SuiteTarget } from "../../core/suite.ts";
import { type CaseSpec, type DraftCase, type Drafter, type DraftingInputs, type Drop, drop } from "./drafter.ts";
import type { KnownCases } from "./duplicates.ts";

export const keptMetric = "kept";

interface DraftingParts {
  readonly target: SuiteTarget;
  readonly scorer: Scorer;
}

/** Drafting in the engine's terms: a spec is a case, the drafter its target, and the checks its scorer. */
export function draftingParts(drafter: Drafter, inputs: DraftingInputs, known: KnownCases): DraftingParts {
  const { model, seed, instructions, settings } = inputs;
  const lastDrops = new Map<string, string>();

  async function check(spec: Json, draft: DraftCase, step: StepContext): Promise<Drop | undefined> {
    const fault = await drafter.check(spec as CaseSpec, draft, step);
    // Nothing is awaited from here on, so that of two equal drafts in flight only one is kept.
    const dropped = fault ?? known.repeatOf(draft);
    if (!dropped) known.add(draft);
    return dropped;
  }

  return {
    target: {
      name: "drafter",
      fields: [],
      models: [model],
      identity: { model: model.identity, seed, instructions, language: settings.language, ...drafter.identity },
      async answer({ id, input }, step) {
        const draft = await drafter.draft(input as CaseSpec, { step, known: known.cases, lastDrop: lastDrops.get(id) });
        return typeof draft === "string" ? { text: draft } : { text: JSON.stringify(draft), value: draft };
      },
    },
    scorer: {
      name: keptMetric,
      kind: "sift",
      models: [model],
      identity: {},
      metrics: [{ name: keptMetric, scale: [0, 1], kind: "rate", decides: true }],
      applies: () => [keptMetric],
      async score({ id, input }, { text, value }, step) {
        const dropped = value === undefined ? drop("unreadable", text) : await check(input, value as DraftCase, step);
        if (dropped) lastDrops.set(id, dropped.detail);
        const score = { value: dropped ? 0 : 1, pass: !dropped, label: dropped?.reason, reason: dropped?.detail };
        return { [keptMetric]: ok(score) };
      },
    },
  };
}
