import type { Message, PlannedCall } from "../core/model.ts";
import type { Usage } from "../core/step.ts";
import { questionOf } from "../core/suite.ts";
import { addUsage } from "../core/usage.ts";
import { selector } from "../engine/plan.ts";
import type { RunOptions } from "./options.ts";
import { readVerified, type SuiteSource, withSuite } from "./session.ts";

/** What a run would do, worked out without a call. */
export interface Forecast {
  readonly format: 1;
  readonly suite: string;
  readonly cases: number;
  readonly repeats: number;
  /** Calls to the target and to judges, retries and re-asks aside. */
  readonly calls: { readonly total: number; readonly target: number; readonly judge: number };
  /** A guess from the prompts' lengths. The cost is null if any price is unknown. */
  readonly usage: Usage;
  /** The first prompt of the target and of each judge. */
  readonly prompts: readonly {
    readonly step: string;
    readonly id: string;
    readonly model: string;
    readonly messages: readonly Message[];
  }[];
}

const placeholder = "[the target's answer]";
/** A judge is sent the answer too, and 1,500 characters is a usual one. */
const usualAnswer = "Some words of an answer here. ".repeat(50);

/** Verifies a suite and says what running it would send and cost. It calls no model and stores nothing. */
export function dryRun(source: SuiteSource, options: RunOptions = {}): Promise<Forecast> {
  return withSuite(source, options, "plan", async (session) => {
    const { name, target, scorers, config, secrets } = session.suite;
    const repeats = options.repeats ?? config.repeats ?? 1;
    const takes = selector(options);
    const prompts = new Map<string, Forecast["prompts"][number]>();
    let [cases, judgeCalls] = [0, 0];
    let usage: Usage | undefined;
    const estimates: Promise<void>[] = [];
    const expect = ({ model, request }: PlannedCall): void =>
      void estimates.push(
        model.estimate(request).then((more) => {
          usage = addUsage(usage, more);
        }),
      );
    const show = (step: string, id: string, call?: PlannedCall): void => {
      if (call && !prompts.has(step))
        prompts.set(step, { step, id, model: call.model.id, messages: call.request.messages });
    };

    await readVerified(session, options.only, ({ case: testCase }) => {
      if (!takes(testCase)) return;
      cases++;
      const question = questionOf(testCase, target?.fields ?? []);
      const asked = target?.verify?.(question).length ? undefined : target?.preview?.(question);
      if (asked) expect(asked);
      show("target", testCase.id, asked);
      for (const scorer of scorers) {
        if (!scorer.preview || scorer.applies(testCase).length === 0 || scorer.verify?.(testCase).length) continue;
        const calls = scorer.preview(testCase, { text: usualAnswer, sources: [{ text: usualAnswer }] });
        calls.forEach(expect);
        judgeCalls += calls.length;
        if (!prompts.has(scorer.name)) {
          show(
            scorer.name,
            testCase.id,
            scorer.preview(testCase, { text: placeholder, sources: [{ text: "[retrieved text]" }] })[0],
          );
        }
      }
    });
    await Promise.all(estimates);

    const { inputTokens = 0, outputTokens = 0, cost = null }: Partial<Usage> = usage ?? {};
    return {
      format: 1,
      suite: name,
      cases,
      repeats,
      calls: { total: (cases + judgeCalls) * repeats, target: cases * repeats, judge: judgeCalls * repeats },
      usage: { inputTokens: inputTokens * repeats, outputTokens: outputTokens * repeats, cost: cost && cost * repeats },
      prompts: secrets.hide([...prompts.values()]),
    };
  });
}
