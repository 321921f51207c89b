import * as z from "zod";
import { type Answer, isEmpty } from "../core/answer.ts";
import { type Case, type CheckName, checkNames } from "../core/case.ts";
import { textOf } from "../core/json.ts";
import { failed, type Outcome, ok, skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Score, Scorer } from "../core/scorer.ts";
import { holdsNothing, proseOf } from "../text/content.ts";
import { answerAfterRefusal } from "../text/refusal/anyway.ts";
import { refuses } from "../text/refusal.ts";
import { isDocument } from "../text/source.ts";
import { Statements } from "../text/statements.ts";
import { namesDocument } from "./citation.ts";
import { namelessFault } from "./retrieval.ts";
import { checkMetric, listing, quote, verdict } from "./verdict.ts";

/** An answer, with what several checks need worked out once. */
interface Examined {
  readonly answer: Answer;
  readonly statements: Statements;
  readonly refused: boolean;
  /** The suite's own phrases of refusal. */
  readonly refusals?: readonly string[];
}

interface Check {
  /** Why it does not apply to the case, if it does not. */
  idle(testCase: Case): string | false;
  run(testCase: Case, examined: Examined): Outcome<Score>;
}

const rules: Readonly<Record<CheckName, Check>> = {
  contains: {
    idle: ({ must_include }) => must_include.length === 0 && "the case requires no phrase",
    run({ must_include }, { statements }) {
      const missing = must_include.filter((phrase) => !statements.says(phrase));
      return verdict(listing("missing", missing));
    },
  },
  forbidden: {
    idle: ({ must_not_include }) => must_not_include.length === 0 && "the case forbids no phrase",
    run({ must_not_include }, { statements }) {
      const found = must_not_include.filter((phrase) => statements.mentions(phrase));
      return verdict(listing("says", found));
    },
  },
  citation: {
    idle: ({ checks, sources }) => (checks ? sources.length === 0 && "the case expects no source" : notListed),
    run({ sources }, { answer: { citations = [] }, statements: { folded } }) {
      const fault = namelessFault(citations, "citations");
      if (fault) return failed(fault);
      const cited = (id: string): boolean =>
        citations.length > 0 ? citations.some((citation) => isDocument(citation, id)) : namesDocument(folded, id);
      const uncited = sources.filter((id) => !cited(id));
      return verdict(listing("does not cite", uncited));
    },
  },
  refusal: {
    idle: ({ checks, expect_refusal }) =>
      !checks && expect_refusal === undefined && "the case does not say whether to refuse",
    run({ expect_refusal = true, input }, { answer, refused, refusals }) {
      if (!expect_refusal) return verdict(refused ? "refuses, where an answer was expected" : undefined);
      if (!refused) return verdict("does not refuse, where it should");
      const anyway = answerAfterRefusal(proseOf(answer), textOf(input), refusals);
      return verdict(anyway && `declines, then answers anyway: ${quote(anyway)}`);
    },
  },
};

const notListed = "not among the case's checks";

function whyIdle(name: CheckName, testCase: Case): string | false {
  return testCase.checks?.includes(name) === false ? notListed : rules[name].idle(testCase);
}

export const checks = scorerKind({
  options: z.strictObject({
    refusals: z
      .array(z.string().regex(/\S/, "a phrase cannot be blank"))
      .optional()
      .describe("More phrases that make an answer a refusal when it opens with them."),
  }),
  build: async ({ refusals }): Promise<Scorer> => ({
    name: "checks",
    kind: "checks",
    identity: { refusals },
    metrics: [...checkNames.map(checkMetric), { name: "refused", scale: [0, 1], kind: "rate", neutral: true }],
    reads: ["must_include", "must_not_include", "expect_refusal", "checks", "sources"],
    applies: (testCase) => [...checkNames.filter((name) => !whyIdle(name, testCase)), "refused"],
    score(testCase, answer) {
      const text = readable(answer);
      const statements = new Statements(text, { refusals, expectsRefusal: testCase.expect_refusal });
      const examined = { answer, statements, refused: refuses(text, refusals), refusals };
      const emptiness = emptinessOf(answer, testCase);
      const scores: Record<string, Outcome<Score>> = {};
      for (const name of checkNames) {
        const reason = whyIdle(name, testCase);
        scores[name] = reason ? skipped(reason) : emptiness ? verdict(emptiness) : rules[name].run(testCase, examined);
      }
      scores.refused = ok({ value: Number(examined.refused) });
      return scores;
    },
  }),
});

/** An answer that says nothing would pass any check for what it must not say. `[]` is fine where it is the reference. */
function emptinessOf(answer: Answer, { reference }: Case): string | undefined {
  if (isEmpty(answer)) return "the answer is empty";
  const isExpected = reference !== undefined && holdsNothing({ text: reference });
  return holdsNothing(answer) && !isExpected ? "the answer is JSON that holds nothing" : undefined;
}

/** In an answer that is JSON, the `n` of an escaped line end would join the word after it. */
function readable({ text, value }: Answer): string {
  return value === undefined ? text : text.replace(/\\([nrt"\\])/g, (_, code) => (/["\\]/.test(code) ? code : " "));
}
