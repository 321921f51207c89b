import * as z from "zod";
import type { Answer } from "../core/answer.ts";
import type { Case } from "../core/case.ts";
import type { ToolCall } from "../core/message.ts";
import { failed, type Outcome, ok } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Score, Scorer, Scores } from "../core/scorer.ts";
import { count } from "../core/wording.ts";
import { mayBeSameTool, mayBeSlipFor } from "../text/tool-name.ts";
import {
  isCompared,
  listsAllByTurn,
  mostShown,
  type PairingFault,
  pairCalls,
  type ToolRules,
  unlistedCalls,
  wrongCalls,
} from "../text/tools/faults.ts";
import { checkMetric } from "./verdict.ts";

const [precision, recall] = ["tools.precision", "tools.recall"];
const untold = "the target says nothing of its tool calls; return tool_calls, as [] when there is none";
const maybeEarlier =
  "tool_calls repeats calls of the turn before, which may or may not have been made again; list only each turn's own calls, each with an id that is never used again";

export const tools = scorerKind({
  options: z.strictObject({
    order: z.enum(["any", "listed"]).default("any").describe("Whether calls must come in the order of expect_tools."),
    arguments: z
      .enum(["subset", "exact"])
      .default("subset")
      .describe("Whether a call may have more arguments than are expected."),
    extra: z.enum(["allow", "forbid"]).default("allow").describe("Whether a call that is not expected fails the case."),
    only: z.array(z.string().min(1)).min(1).optional().describe("Compares only the calls to these tools."),
  }),
  async build(rules): Promise<Scorer> {
    return {
      name: "tools",
      kind: "tools",
      identity: { ...rules, only: rules.only?.toSorted() },
      metrics: [
        checkMetric("tools"),
        ...[precision, recall].map((name) => ({ name, scale: [0, 1], kind: "score" }) as const),
      ],
      reads: ["expect_tools", "forbid_tools"],
      applies,
      verify: (testCase) => caseFaults(testCase, rules),
      score(testCase, { tool_calls: calls }): Scores {
        if (applies(testCase).length === 0) return {};
        if (calls === undefined) throw new Error(untold);
        const { expect_tools: expected } = testCase;
        if (expected && (expected.length === 0 || rules.extra === "forbid")) {
          const slip = slipInOnly(testCase, calls, rules);
          if (slip) throw new Error(slip);
        }
        const scores = scoresOf(testCase, calls, rules);
        const sure = calls.filter(({ maybeEarlier }) => !maybeEarlier);
        return sure.length === calls.length ? scores : worseOf(scores, scoresOf(testCase, sure, rules));
      },
    };
  },
});

function scoresOf(testCase: Case, calls: readonly ToolCall[], rules: ToolRules): Scores {
  const { expect_tools: expected, forbid_tools: forbidden = [] } = testCase;
  const wrong = wrongCalls(calls, forbidden);
  if (expected === undefined) return { tools: ok(verdictOn(wrong)) };
  const { met, made, faults } = pairCalls(expected, calls, rules);
  // To make no call is precise only where none is expected.
  const share = made === 0 ? Number(expected.length === 0) : met / made;
  return {
    tools: ok(verdictOn([...wrong, ...faults])),
    [precision]: ok({ value: share, reason: `${met} of ${count(made, "call")} expected` }),
    ...(expected.length > 0 && {
      [recall]: ok({
        value: met / expected.length,
        reason: `${met} of ${count(expected.length, "expected call")} made`,
      }),
    }),
  };
}

/** Of two readings of the same calls, each metric's lower score. A verdict that depends on the reading is none. */
function worseOf(one: Scores, other: Scores): Scores {
  const lower = Object.entries(one).map(([name, a]) => {
    const b = other[name];
    if (a.status !== "ok" || b?.status !== "ok") return [name, a];
    if (a.value.pass !== b.value.pass) throw new Error(maybeEarlier);
    return [name, b.value.value < a.value.value ? b : a];
  });
  return Object.fromEntries(lower);
}

/** Most targets do not list their tools, so a slip in `only` first shows when the tool that was meant is called. */
function slipInOnly(testCase: Case, calls: readonly ToolCall[], rules: ToolRules): string | undefined {
  const named = [testCase, ...(testCase.turns ?? [])].flatMap(({ expect_tools = [], forbid_tools = [] }) => [
    ...forbid_tools,
    ...expect_tools.map(({ name }) => name),
  ]);
  const real = [...named, ...calls.map(({ name }) => name)];
  const unconfirmed = rules.only?.filter((listed) => !real.some((name) => mayBeSameTool(listed, name))) ?? [];
  for (const { name } of calls.filter((call) => !isCompared(call.name, rules))) {
    const slip = unconfirmed.find((listed) => mayBeSlipFor(listed, name));
    if (slip)
      return `"only" lists "${slip}", and so leaves out the call to "${name}"; correct the name or, if they are two tools, put "${slip}" in the case's forbid_tools`;
  }
  return undefined;
}

/**
 * What fails a turn that expects no call of its own, in a conversation whose calls are checked turn by turn: an invalid
 * call, and with `extra: forbid` a call that no turn lists.
 */
export function strayCalls(
  testCase: Case,
  turn: Case,
  calls: Answer["tool_calls"],
  rules: ToolRules,
): Outcome<Score> | undefined {
  if (testCase.expect_tools || turn.expect_tools) return undefined;
  const isStrict = listsAllByTurn(testCase, testCase.turns ?? [], rules);
  if (calls === undefined) return isStrict ? failed(untold) : undefined;
  const faults = [...wrongCalls(calls, turn.forbid_tools ?? []), ...(isStrict ? unlistedCalls(calls, rules) : [])];
  if (faults.length > 0)
    return faults.every(({ call }) => call?.maybeEarlier) ? failed(maybeEarlier) : ok(verdictOn(faults));
  const slip = isStrict && slipInOnly(testCase, calls, rules);
  return slip ? failed(slip) : undefined;
}

function applies({ expect_tools, forbid_tools = [] }: Case): string[] {
  if (expect_tools === undefined) return forbid_tools.length > 0 ? ["tools"] : [];
  return expect_tools.length > 0 ? ["tools", precision, recall] : ["tools", precision];
}

/** Its label is the first fault's kind, from which a failure is diagnosed. */
function verdictOn(faults: readonly PairingFault[]): Score {
  if (faults[0] === undefined) return { value: 1, pass: true };
  const shown = faults.slice(0, mostShown).map((fault) => fault.describe());
  const more = faults.length > mostShown ? [`and ${count(faults.length - mostShown, "more fault")}`] : [];
  return { value: 0, pass: false, label: faults[0].kind, reason: [...shown, ...more].join("; ") };
}

function caseFaults({ expect_tools = [], forbid_tools = [] }: Case, rules: ToolRules): string[] {
  const contradictions = [...new Set(expect_tools.map(({ name }) => name))].flatMap((name) => {
    if (forbid_tools.some((other) => mayBeSameTool(other, name))) return `both expects and forbids the tool "${name}"`;
    return isCompared(name, rules) ? [] : `expects the tool "${name}", which the tools scorer's "only" leaves out`;
  });
  const patterns = forbid_tools.filter((name) => /[*?]/.test(name));
  return [...contradictions, ...patterns.map((name) => `forbids "${name}", but patterns are not read; name each tool`)];
}
