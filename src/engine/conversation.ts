import { randomUUID } from "node:crypto";
import type { Answer } from "../core/answer.ts";
import { type Case, showQuestion } from "../core/case.ts";
import { turnCase } from "../core/conversation.ts";
import { ownCalls } from "../core/earlier-calls.ts";
import { InvalidInput, messageOf, StopRun } from "../core/errors.ts";
import { hashOf } from "../core/hash.ts";
import { textOf } from "../core/json.ts";
import type { Message } from "../core/message.ts";
import type { Step } from "../core/run.ts";
import type { StepContext } from "../core/step.ts";
import { questionOf, type SuiteTarget, scriptOf } from "../core/suite.ts";
import { answerIn, type Question, type RecordedTurn } from "../core/target.ts";

/** A conversation as one answer. After an error, it holds the turns until then, and `seconds` is the time lost. */
export interface Conversation extends Pick<Step, "seconds" | "firstToken" | "turnSeconds" | "error" | "failedBy"> {
  readonly answer?: Answer;
}

/** Puts a case's turns to the target: the scripted ones, then a simulated user's. Each has its own clock and timeout. */
export async function converse(
  target: SuiteTarget,
  testCase: Case,
  step: StepContext,
  userTimeout: number,
): Promise<Conversation> {
  const { goal, persona } = testCase;
  const { user, stateful, fields } = target;
  const script = scriptOf(testCase, fields);
  if (target.transcript) {
    const whole = { turn: 1, script: script.map(({ input }) => input), open: goal !== undefined };
    return conversationOf(await target.transcript({ ...questionOf(testCase, fields), ...whole }, step));
  }

  const turns: RecordedTurn[] = [];
  let history: readonly Message[] = testCase.history ?? [];
  /** What the user has seen: each answer as it is scored, and no tool call. */
  const said = [...history];
  let session: string = randomUUID();
  /** When the target was asked, while it has yet to answer. Any other failure is the simulated user's. */
  let askedAt: number | undefined;

  async function ask(question: Question): Promise<void> {
    askedAt = performance.now();
    const { input } = question;
    const turn = turns.length + 1;
    const call = {
      key: stateful ? session : hashOf([history, input]),
      name: `turn ${turn}`,
      timeout: step.timeout,
      keep: () => !stateful,
    };
    const { value, seconds } = await step.call(call, (within) =>
      target.answer({ ...question, history, session, turn, stateless: !stateful }, within),
    );
    if (stateful && turn === 1 && value.session !== undefined) claimSession(target, value.session);
    askedAt = undefined;
    // To start again would repeat what this turn did.
    if (stateful) step.faults.acted = true;
    turns.push({ input, reply: { ...value, seconds: value.seconds === undefined ? seconds : value.seconds } });
    const asked: Message = { role: "user", content: showQuestion(textOf(input), question.choices) };
    const answered: Message = { role: "assistant", content: value.text };
    history = [...history, asked, ...(value.messages ?? [answered])];
    said.push(asked, answered);
    session = value.session ?? session;
  }

  try {
    for (const question of script) await ask(question);
    if (goal === undefined) return conversationOf(turns);
    if (user === undefined) throw new Error("the suite has no `user` to play the case's goal");
    for (let ends = false; !ends; ) {
      if (turns.length >= user.maxTurns) return conversationOf(turns, true);
      const call = { key: `user ${hashOf(said)}`, name: "user", role: "user", timeout: userTimeout } as const;
      const { value } = await step.call(call, (within) => user.speak({ goal, persona }, said, within));
      // A user who leaves with its opening words has seen no answer, so its goal cannot have been met or refused.
      ends = value.ends && !(value.message && turns.length === 0);
      if (value.message) await ask(questionOf(turnCase(testCase, turns.length, value.message, false), fields));
    }
    if (turns.length === 0) throw new Error("it ended before saying anything");
    return conversationOf(turns);
  } catch (error) {
    if (error instanceof StopRun || error instanceof InvalidInput || step.signal.aborted) throw error;
    const { answer, turnSeconds } = conversationOf(turns);
    const where = `turn ${turns.length + 1}`;
    const failure =
      askedAt === undefined
        ? ({
            error: `${where}: the simulated user failed: ${messageOf(error)}`,
            failedBy: "user",
            seconds: null,
          } as const)
        : { error: `${where}: ${messageOf(error)}`, seconds: (performance.now() - askedAt) / 1000 };
    return { answer, turnSeconds, ...failure };
  }
}

const serverSessions = new WeakMap<SuiteTarget, Set<string>>();

/** Conversations that share a session would see each other's turns. */
function claimSession(target: SuiteTarget, session: string): void {
  const taken = serverSessions.get(target) ?? new Set();
  if (taken.has(session)) {
    throw new Error(
      "the server gave this conversation the session of another; `session` must be the path of an id that is new for each",
    );
  }
  serverSessions.set(target, taken.add(session));
}

function conversationOf(turns: readonly RecordedTurn[], cutShort?: true): Conversation {
  const replies = turns.map(({ reply }) => reply);
  const last = replies.at(-1);
  const calls = ownCalls(replies.map(({ tool_calls }) => tool_calls));
  const turnSeconds = replies.map(({ seconds = null }) => seconds);
  return {
    answer: last && {
      text: last.text,
      finish: replies.find(({ finish }) => finish)?.finish,
      turns: turns.map(({ input, reply }, at) => ({
        input,
        answer: { ...answerIn(reply), ...(calls[at] && { tool_calls: calls[at] }) },
      })),
      cutShort,
    },
    seconds: meanOfAll(turnSeconds) ?? null,
    firstToken: meanOfAll(replies.map(({ firstToken }) => firstToken)),
    turnSeconds,
  };
}

/** Nothing, when a turn has no such time. */
function meanOfAll(times: readonly (number | null | undefined)[]): number | undefined {
  const known = times.filter((time) => typeof time === "number");
  const isWhole = known.length > 0 && known.length === times.length;
  return isWhole ? known.reduce((sum, time) => sum + time) / known.length : undefined;
}
