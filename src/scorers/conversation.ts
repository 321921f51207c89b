import { type Answer, type Exchange, isEmpty } from "../core/answer.ts";
import { type Case, isConversation } from "../core/case.ts";
import { messagesOf, noExpectation, turnCase, wholeAnswer } from "../core/conversation.ts";
import { messageOf, StopRun } from "../core/errors.ts";
import type { Message } from "../core/message.ts";
import { failed, type Outcome, ok, skipped } from "../core/outcome.ts";
import {
  isPaid,
  isUsersOwn,
  type Metric,
  type MetricOutcome,
  type Score,
  type Scorer,
  type Scores,
} from "../core/scorer.ts";
import type { StepContext } from "../core/step.ts";
import { rulesOf } from "../text/tools/faults.ts";
import { forbiddenBeside } from "./checks.ts";
import { emptyReason, unfinishedReason } from "./empty.ts";
import { strayCalls } from "./tools.ts";
import { combine, type PartOutcome, placed } from "./turn-scores.ts";

/** One turn of a conversation, or the whole of it, as a scorer takes it. */
interface ConversationPart {
  /** From 1. Absent for the whole. */
  readonly turn?: number;
  readonly case: Case;
  readonly answer: Answer;
  /** The metrics that it gives the conversation. */
  readonly metrics: readonly string[];
}

/** The same scorer, which takes a conversation turn by turn, and as a whole where the case expects something of that. */
export function scoringConversations(scorer: Scorer): Scorer {
  const { verify, preview } = scorer;
  const planned = (testCase: Case, answer: Answer = { text: "" }): ConversationPart[] =>
    partsOf(scorer, testCase, plannedTurns(testCase, answer));
  return {
    ...scorer,
    applies: (testCase) =>
      isConversation(testCase)
        ? [...new Set(planned(testCase).flatMap(({ metrics }) => metrics))]
        : scorer.applies(testCase),
    score: (testCase, answer, step) =>
      isConversation(testCase) ? scoreParts(scorer, testCase, answer, step) : scorer.score(testCase, answer, step),
    ...(verify && {
      verify: (testCase) =>
        isConversation(testCase)
          ? planned(testCase).flatMap((part) => verify(part.case).map((fault) => placed(part.turn, fault)))
          : verify(testCase),
    }),
    ...(preview && {
      preview: (testCase, answer) =>
        isConversation(testCase)
          ? planned(testCase, answer).flatMap((part) => preview(part.case, part.answer))
          : preview(testCase, answer),
    }),
  };
}

/** The turns that are known before any answer. One stands for all that a simulated user will say. */
function plannedTurns({ turns = [], goal }: Case, answer: Answer): Exchange[] {
  return [...turns.map(({ input }) => input), ...(goal === undefined ? [] : [goal])].map((input) => ({
    input,
    answer,
  }));
}

function partsOf(scorer: Scorer, testCase: Case, exchanges: readonly Exchange[]): ConversationPart[] {
  const metrics = metricsOfWhole(scorer, testCase);
  const whole = metrics.length > 0 ? [{ case: testCase, answer: wholeAnswer(exchanges), metrics }] : [];
  if (scorer.per === "conversation") return whole;
  let history: readonly Message[] = testCase.history ?? [];
  const turns = exchanges.flatMap((exchange, index): ConversationPart[] => {
    const turn = { ...turnCase(testCase, index, exchange.input, index === exchanges.length - 1), history };
    history = [...history, ...messagesOf(exchange, index + 1)];
    // A judge that reads the whole against the case's criterion takes a turn only for what that turn itself expects.
    const own = testCase.turns?.[index];
    if (judgesWhole(scorer, testCase) && !(own?.criterion || own?.reference || own?.expect_refusal)) return [];
    const metrics = scorer.applies(turn);
    return metrics.length > 0 ? [{ turn: index + 1, case: turn, answer: exchange.answer, metrics }] : [];
  });
  return [...turns, ...whole];
}

const judgesWhole = ({ kind, reads }: Scorer, { criterion }: Case): boolean =>
  kind === "judge" && criterion !== undefined && reads?.includes("criterion") === true;

function metricsOfWhole(scorer: Scorer, testCase: Case): readonly string[] {
  const { must_include, sources, expect_tools, criterion } = testCase;
  const expected = {
    ...(must_include.length > 0 && { must_include }),
    ...(sources.length > 0 && { sources }),
    ...(expect_tools && { expect_tools }),
    ...(criterion !== undefined && { criterion }),
  };
  const isRead = Object.keys(expected).some((field) => scorer.reads?.includes(field));
  const takesAll = scorer.per === "conversation" || judgesWhole(scorer, testCase) || (isRead && isUsersOwn(scorer));
  return takesAll ? scorer.applies(testCase) : isRead ? metricsFrom(scorer, testCase, expected) : [];
}

/** The metrics that apply because of these expectations. */
function metricsFrom(scorer: Scorer, { id, input, checks, fields }: Case, expected: Partial<Case>): string[] {
  const bare = { ...noExpectation, id, input, checks, fields };
  const anyway = scorer.applies(bare);
  return scorer.applies({ ...bare, ...expected }).filter((name) => !anyway.includes(name));
}

interface ScoredPart extends ConversationPart {
  readonly scores: Scores;
}

async function scoreParts(scorer: Scorer, testCase: Case, { turns }: Answer, step: StepContext): Promise<Scores> {
  if (!turns || turns.length < (testCase.turns?.length ?? 1)) {
    throw new Error("the stored answer lacks turns that the case has; start a new run");
  }
  const scored: ScoredPart[] = [];
  for (const part of partsOf(scorer, testCase, turns))
    scored.push({ ...part, scores: await scorePart(scorer, part, step) });
  const parts = scorer.kind === "tools" && scored.length > 0 ? withStrayCalls(scorer, testCase, turns, scored) : scored;
  const { must_not_include, forbid_tools } = testCase;
  const forbidding = metricsFrom(scorer, testCase, { must_not_include, forbid_tools });
  const hasWords = turns.some(({ answer }) => !isEmpty(answer));
  const scores: Record<string, MetricOutcome> = {};
  for (const metric of scorer.metrics) {
    // A turn of calls alone, such as a transfer to a person, has no words to forbid. Some other turn must have them.
    const isExcused = ({ case: asked, answer }: ConversationPart): boolean =>
      scorer.kind === "checks" &&
      forbidding.includes(metric.name) &&
      isCallsOnly(answer) &&
      hasWords &&
      forbiddenBeside(asked, answer).length === 0;
    const due = parts.filter((part) => part.metrics.includes(metric.name) && !isExcused(part));
    const isNamed = (name: string): boolean =>
      name === metric.name || (metric.parts === true && name.startsWith(`${metric.name}.`));
    for (const name of new Set(due.flatMap((part) => Object.keys(part.scores).filter(isNamed)))) {
      const given = due.map(({ turn, case: asked, scores }) => ({
        turn,
        outcome: scores[name] ?? skipped("the answer did not bring it"),
        maySkip: maySkip(scorer, asked),
      }));
      const outcomes = [...given, ...silences(turns, metric, given)];
      const at = (wanted?: number): Outcome<Score> | undefined => outcomes.find(({ turn }) => turn === wanted)?.outcome;
      scores[name] = {
        ...combine(outcomes, forbidding.includes(name)),
        turns: turns.map((_, index) => at(index + 1) ?? null),
        whole: at(),
      };
    }
  }
  return scores;
}

/** A wrong call fails a conversation whose calls are checked, even in a turn of which none was expected. */
function withStrayCalls(
  scorer: Scorer,
  testCase: Case,
  turns: readonly Exchange[],
  parts: readonly ScoredPart[],
): ScoredPart[] {
  const ofTurns = turns.flatMap(({ input, answer }, index) => {
    const [turn, asked] = [index + 1, turnCase(testCase, index, input, false)];
    const tools = strayCalls(testCase, asked, answer.tool_calls, rulesOf(scorer));
    if (tools === undefined) return parts.filter((part) => part.turn === turn);
    return [{ turn, case: asked, answer, metrics: ["tools"], scores: { tools } }];
  });
  return [...ofTurns, ...parts.filter(({ turn }) => turn === undefined)];
}

const isCallsOnly = (answer: Answer): boolean =>
  isEmpty(answer) && Boolean(answer.tool_calls?.length) && !answer.unfinished;

/** A turn that got no answer fails the conversation's pass rules, even if nothing was expected of that turn. */
function silences(turns: readonly Exchange[], metric: Metric, given: readonly PartOutcome[]): PartOutcome[] {
  if (!metric.decides || !given.some(({ outcome }) => outcome.status === "ok" && outcome.value.pass !== undefined))
    return [];
  return turns.flatMap(({ answer }, index) => {
    const isSilent = isEmpty(answer) ? !isCallsOnly(answer) : answer.unfinished;
    if (!isSilent || given.some(({ turn }) => turn === index + 1)) return [];
    const reason = answer.unfinished ? unfinishedReason : emptyReason;
    return [{ turn: index + 1, outcome: ok({ value: metric.scale[0], pass: false, reason }) }];
  });
}

/** A part's failure is its own, unless the whole step or run is over. What was paid for is kept as it comes. */
async function scorePart(scorer: Scorer, part: ConversationPart, step: StepContext): Promise<Scores> {
  const score = async (within: StepContext): Promise<Scores> => scorer.score(part.case, part.answer, within);
  const isWhole = (scores: Scores): boolean => Object.values(scores).every(({ status }) => status !== "error");
  try {
    if (!isPaid(scorer)) return await score(step);
    const name = part.turn ? `turn ${part.turn}` : "conversation";
    return (await step.call({ key: name, name, timeout: step.timeout, keep: isWhole }, score)).value;
  } catch (error) {
    if (error instanceof StopRun || step.signal.aborted) throw error;
    return Object.fromEntries(part.metrics.map((name) => [name, failed(messageOf(error))]));
  }
}

/** A user's own scorer may skip any turn. A greeting or a due refusal holds no claim to ground; a turn with a fact to give does. */
function maySkip(scorer: Scorer, { expect_refusal, must_include, reference, sources }: Case): boolean {
  const asksFact = !expect_refusal && (must_include.length > 0 || reference !== undefined || sources.length > 0);
  return isUsersOwn(scorer) || (scorer.kind === "grounded" && !asksFact);
}
