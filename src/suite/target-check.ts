import { error, type Finding, warning } from "../cases/rules.ts";
import { type Case, isConversation } from "../core/case.ts";
import { turnCase } from "../core/conversation.ts";
import { messageOf } from "../core/errors.ts";
import { textOf } from "../core/json.ts";
import type { Message } from "../core/message.ts";
import { suggest } from "../core/names.ts";
import { questionOf, type SuiteTarget, scriptOf } from "../core/suite.ts";
import type { Question } from "../core/target.ts";
import { mayBeSameTool } from "../text/tool-name.ts";

/** Stands for what is only known in a run: an answer, or what a simulated user says. */
const unknown = "…";

/** Why the target could not be asked this case. What it says of every turn is said of the case. */
export function targetFaults(target: SuiteTarget, testCase: Case): Finding[] {
  if (!target.verify) return [];
  const objections = questionsOf(target, testCase).map((question) => target.verify?.(question) ?? []);
  return [...new Set(objections.flat())].map((message) => {
    if (objections.every((some) => some.includes(message))) return error(message);
    const turn = objections.findIndex((some) => some.includes(message));
    return testCase.turns?.[turn] ? { ...error(message), turn } : error(`with its simulated user: ${message}`);
  });
}

/** The tools that a case names and the target does not have. A slip in a forbidden name would forbid nothing. */
export async function unknownTools(target: SuiteTarget, testCase: Case): Promise<Finding[]> {
  const named = [testCase, ...(testCase.turns ?? [])].flatMap(({ expect_tools = [], forbid_tools = [] }, index) =>
    [...new Set([...expect_tools.map(({ name }) => name), ...forbid_tools])].map((name) => ({ name, index })),
  );
  if (named.length === 0) return [];
  try {
    const lists = await Promise.all(questionsOf(target, testCase).map((question) => target.toolNames?.(question)));
    if (lists.includes(undefined)) return [];
    return named.flatMap(({ name, index }) => {
      const offered = new Set(index === 0 ? lists.flatMap((list) => list ?? []) : lists[index - 1]);
      if (offered.has(name)) return [];
      const finding = error(`names the tool "${name}", which the target does not have`, suggest(name, offered));
      return index === 0 ? finding : { ...finding, turn: index - 1 };
    });
  } catch (fault) {
    return [error(`the target's tools cannot be listed: ${messageOf(fault)}`)];
  }
}

/** Watches the cases go by, to name a tool in the scorer's `only` that the target lacks. Calls to the real one would go unseen. */
export class OnlyCheck {
  readonly #target: SuiteTarget;
  readonly #only: readonly string[];
  readonly #offers: Promise<readonly string[]>[] = [];
  readonly #named = new Set<string>();

  constructor(target: SuiteTarget, only: readonly string[]) {
    this.#target = target;
    this.#only = only;
  }

  add(testCase: Case): void {
    for (const { expect_tools = [], forbid_tools = [] } of [testCase, ...(testCase.turns ?? [])])
      for (const name of [...expect_tools.map((call) => call.name), ...forbid_tools]) this.#named.add(name);
    const listing = this.#target.toolNames?.(questionOf(testCase, this.#target.fields));
    // Tools that cannot be listed are an error of their own.
    if (listing) this.#offers.push(listing.catch(() => this.#only));
  }

  async faults(): Promise<Finding[]> {
    if (this.#offers.length === 0) return this.#unnamed();
    const offered = [...new Set((await Promise.all(this.#offers)).flat())];
    return this.#only
      .filter((name) => !offered.some((other) => mayBeSameTool(name, other)))
      .map((name) =>
        error(`the tools scorer's "only" lists "${name}", which the target does not have`, suggest(name, offered)),
      );
  }

  /** Where the target does not list its tools, the cases are the only other place that spells their names. */
  #unnamed(): Finding[] {
    return this.#only
      .filter((name) => ![...this.#named].some((other) => mayBeSameTool(name, other)))
      .map((name) =>
        warning(
          `the tools scorer's "only" lists "${name}", which no case names; if it is misspelt, calls to that tool go unchecked`,
          "check it against the target's tools, and name it in a case's expect_tools or forbid_tools",
        ),
      );
  }
}

/** The questions that a run would put: one for each scripted turn, and one for all those of a simulated user. */
function questionsOf({ fields, transcript }: SuiteTarget, testCase: Case): Question[] {
  if (!isConversation(testCase)) return [questionOf(testCase, fields)];
  const scripted = scriptOf(testCase, fields);
  const whole = { script: scripted.map(({ input }) => input), open: testCase.goal !== undefined };
  if (transcript) return [{ ...questionOf(testCase, fields), ...whole, turn: 1 }];
  const simulated = whole.open ? [questionOf(turnCase(testCase, scripted.length, unknown, false), fields)] : [];
  let said: readonly Message[] = testCase.history ?? [];
  return [...scripted, ...simulated].map((question, index) => {
    const history = said;
    said = [...said, { role: "user", content: textOf(question.input) }, { role: "assistant", content: unknown }];
    return { ...question, ...whole, history, session: "session", turn: index + 1 };
  });
}
