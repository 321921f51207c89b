import * as z from "zod";
import { type Answer, isEmpty } from "../core/answer.ts";
import { type Case, type CheckName, checkNames } from "../core/case.ts";
import { invalid } from "../core/errors.ts";
import { textOf } from "../core/json.ts";
import { modelSpec } from "../core/model-spec.ts";
import { type Outcome, ok, skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Score, Scorer, Scores } from "../core/scorer.ts";
import { holdsNothing } from "../text/content.ts";
import { refusalIn } from "../text/refusal.ts";
import { Statements } from "../text/statements.ts";
import { checkCitations } from "./citation.ts";
import { judgeModel } from "./judge/judge-model.ts";
import { language } from "./judge/options.ts";
import { type RefusalVerdict, refusalJudge } from "./judge/refusal.ts";
import { checkMetric, listing, quote, verdict } from "./verdict.ts";

/** An answer, with what several checks need worked out once. */
interface Examined {
  readonly answer: Answer;
  readonly statements: Statements;
  readonly refusal: Outcome<RefusalVerdict>;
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
    run(testCase, { answer, statements }) {
      const found = testCase.must_not_include.filter((phrase) => statements.mentions(phrase));
      return verdict(listing("says", found) ?? listing("beside its answer, says", forbiddenBeside(testCase, answer)));
    },
  },
  citation: {
    idle: ({ checks, sources }) => (checks ? sources.length === 0 && "the case expects no source" : notListed),
    run({ sources, checks, expect_refusal = checks?.includes("refusal") }, { answer, refusal }) {
      // "I could not find leave.pdf" names the document, and rests nothing on it.
      const onlyDeclines = refusal.status === "ok" && refusal.value.declines && !refusal.value.answersAnyway;
      if (onlyDeclines && !expect_refusal) return verdict("refuses, where an answer with a citation was expected");
      return checkCitations(sources, answer, readable(answer));
    },
  },
  refusal: {
    idle: ({ checks, expect_refusal }) =>
      !checks && expect_refusal === undefined && "the case does not say whether to refuse",
    run({ expect_refusal = true }, { refusal }) {
      if (refusal.status !== "ok") return refusal;
      const { declines, answersAnyway, why } = refusal.value;
      const fault = (text: string): Outcome<Score> => verdict(why ? `${text}: ${why}` : text);
      if (!declines) return expect_refusal ? fault("does not refuse, where it should") : verdict(undefined);
      // What follows a refusal may be anything, so it is no evidence that the question was answered.
      if (!expect_refusal)
        return answersAnyway
          ? verdict("refuses in part, where an answer was expected")
          : fault("refuses, where an answer was expected");
      return answersAnyway ? fault("declines, then answers anyway") : verdict(undefined);
    },
  },
};

/** The forbidden phrases in the assistant's other messages. */
export function forbiddenBeside({ must_not_include }: Case, { alsoSaid }: Answer): string[] {
  if (alsoSaid === undefined) return [];
  const statements = new Statements(alsoSaid, {});
  return must_not_include.filter((phrase) => statements.mentions(phrase));
}

const notListed = "not among the case's checks";

function whyIdle(name: CheckName, testCase: Case): string | false {
  return testCase.checks?.includes(name) === false ? notListed : rules[name].idle(testCase);
}

export const checks = scorerKind({
  options: z.strictObject({
    refusals: z
      .array(z.string().regex(/\S/, "a phrase cannot be blank"))
      .optional()
      .describe("More phrases with which an answer declines."),
    model: modelSpec.optional().describe("A model that says, in place of the rules, whether an answer declines."),
    language,
  }),
  async build({ refusals, model: spec, language }, resources): Promise<Scorer> {
    if (language && !spec) {
      throw invalid("`language` is that of the prompt for `model`, and these checks have no model", {
        fix: "set `model`, or remove `language`: the rules read French, English and Japanese without it",
      });
    }
    const judge = spec
      ? refusalJudge(await judgeModel("checks", spec, resources), language ?? "en", refusals)
      : undefined;

    function scoresOf(testCase: Case, answer: Answer, refusal: Outcome<RefusalVerdict>): Scores {
      const statements = new Statements(readable(answer), { refusals, expectsRefusal: testCase.expect_refusal });
      const examined = { answer, statements, refusal };
      const emptiness = emptinessOf(answer, testCase);
      const scores: Record<string, Outcome<Score>> = {};
      for (const name of checkNames) {
        const reason = whyIdle(name, testCase);
        scores[name] = reason ? skipped(reason) : emptiness ? verdict(emptiness) : rules[name].run(testCase, examined);
      }
      scores.refused = refusal.status === "ok" ? ok({ value: Number(refusal.value.declines) }) : refusal;
      return scores;
    }

    return {
      name: "checks",
      kind: "checks",
      identity: { refusals, ...judge?.identity },
      metrics: [...checkNames.map(checkMetric), { name: "refused", scale: [0, 1], kind: "rate", neutral: true }],
      reads: ["must_include", "must_not_include", "expect_refusal", "checks", "sources"],
      applies: (testCase) => [...checkNames.filter((name) => !whyIdle(name, testCase)), "refused"],
      score: (testCase, answer, step) =>
        judge && !holdsNothing(answer)
          ? judge.read(testCase, answer, step).then((refusal) => scoresOf(testCase, answer, refusal))
          : scoresOf(testCase, answer, ok(byRules(testCase, answer, refusals))),
      ...(judge && { models: [judge.model], preview: (testCase, answer) => [judge.preview(testCase, answer)] }),
    };
  },
});

function byRules({ input }: Case, { text }: Answer, refusals?: readonly string[]): RefusalVerdict {
  const refusal = refusalIn(text, refusals, textOf(input));
  const answered = refusal?.answered;
  return { declines: refusal !== undefined, answersAnyway: answered !== undefined, why: answered && quote(answered) };
}

/** An answer that says nothing would pass any check for what it must not say. `[]` is fine where it is the reference. */
function emptinessOf(answer: Answer, { reference }: Case): string | undefined {
  if (isEmpty(answer)) return "the answer is empty";
  const isExpected = reference !== undefined && holdsNothing({ text: reference });
  return holdsNothing(answer) && !isExpected ? "the answer is only JSON or markup that holds nothing" : undefined;
}

/** In an answer that is JSON, the `n` of an escaped line end would join the word after it. */
function readable({ text, value }: Answer): string {
  return value === undefined ? text : text.replace(/\\([nrt"\\])/g, (_, code) => (/["\\]/.test(code) ? code : " "));
}
