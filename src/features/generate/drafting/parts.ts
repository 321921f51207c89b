import type { Json } from "../../../core/json.ts";
import { ok } from "../../../core/outcome.ts";
import type { Scorer } from "../../../core/scorer.ts";
import type { StepContext } from "../../../core/step.ts";
import type { SuiteTarget } from "../../../core/suite.ts";
import type { KnownCases } from "./known-cases.ts";
import { type Draft, type Drop, drop, type Materials, type Method, type Slot } from "./method.ts";

export const keptMetric = "kept";

export interface DraftingParts {
  readonly target: SuiteTarget;
  readonly scorer: Scorer;
}

/** Drafting in the engine's terms: a slot is a case, the drafter its target, and the checks its scorer. */
export function draftingParts(method: Method, materials: Materials, known: KnownCases): DraftingParts {
  const { model, seed, instructions, settings } = materials;
  const setbacks = new Map<string, string>();

  async function sift(slot: Json, draft: Draft, step: StepContext): Promise<Drop | undefined> {
    const fault = await method.check(slot as Slot, draft, step);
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
      identity: { model: model.identity, seed, instructions, language: settings.language, ...method.identity },
      async answer({ id, input }, step) {
        const draft = await method.draw(input as Slot, { step, known: known.cases, setback: setbacks.get(id) });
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
        const dropped = value === undefined ? drop("unreadable", text) : await sift(input, value as Draft, step);
        if (dropped) setbacks.set(id, dropped.detail);
        const score = { value: dropped ? 0 : 1, pass: !dropped, label: dropped?.reason, reason: dropped?.detail };
        return { [keptMetric]: ok(score) };
      },
    },
  };
}
