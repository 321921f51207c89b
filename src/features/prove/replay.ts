import type { Answer } from "../../core/answer.ts";
import { bearsOnAnswers } from "../../core/gate.ts";
import { scoreKey } from "../../core/plan.ts";
import {
  type Entry,
  isSettled,
  latestStep,
  type Plan,
  type RunCase,
  type RunReader,
  type StoredStep,
  stepsAt,
} from "../../core/run.ts";
import { isPaid } from "../../core/scorer.ts";
import { realAnswer, realCase, type StoredAnswer, whySealed } from "../../core/sealed.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { StepContext } from "../../core/step.ts";
import type { SuiteTarget } from "../../core/suite.ts";
import type { Question } from "../../core/target.ts";
import { type DerivedStep, deriveRun } from "../../engine/derive.ts";
import { executeRun } from "../../engine/execute-run.ts";
import type { CallOptions } from "../../engine/options.ts";
import type { Session } from "../../engine/session.ts";
import { isUnmarked } from "../../gates/marked-cases.ts";
import { Attempts } from "../../results/attempts.ts";
import { statusOf } from "../../results/rows.ts";
import type { RunJournal } from "../../store/run-journal.ts";
import { type Degradation, degrade, type PassingAnswer, turnsIn } from "./degrade/index.ts";
import type { Evidence } from "./proof.ts";
import { sparingConfirmations } from "./rounds.ts";

/** Answers to swap between cases are kept in memory, so only so many are. */
const mostOthers = 64;

/** A passing answer as it is stored, with the seals of its case and its own. */
interface StoredSample {
  readonly entry: RunCase;
  readonly stored: StoredAnswer;
}

/** A run's answers, given again as they were or degraded. */
export class Replay {
  readonly source: RunReader;
  readonly #attempts: Attempts;
  readonly #positions = new Map<string, number>();
  readonly #others: StoredSample[] = [];
  readonly #marked: Entry[] = [];
  /** Until a play lends them, answers are degraded as stored, which is enough to count them. */
  #secrets?: Secrets;
  #realOthers?: (PassingAnswer & { readonly position: number })[];

  constructor(source: RunReader) {
    this.source = source;
    this.#attempts = new Attempts(source.info);
    const stride = Math.ceil(source.info.cases / mostOthers);
    for (const entry of source.entries()) {
      const sample = this.#positions.size % stride === 0 && this.#passing(entry, 1);
      if (sample) this.#others.push(sample);
      if (!isUnmarked(entry)) this.#marked.push(entry);
      this.#positions.set(entry.case.id, entry.position);
    }
  }

  entryOf(id: string): Entry | undefined {
    const position = this.#positions.get(id);
    return position === undefined ? undefined : this.source.entry(position);
  }

  /** Undefined where no gate counts the case, the stored answer does not pass, or the kind does not fit it. */
  degraded(kind: Degradation, entry: Entry, repeat: number): Answer | undefined {
    return isUnmarked(entry) ? this.#degraded(kind, entry, repeat) : undefined;
  }

  /** Whether the kind would degrade a case that is marked `known_failure`. */
  fitsMarked(kind: Degradation): boolean {
    return this.#marked.some((entry) => this.#degraded(kind, entry, 1));
  }

  #degraded(kind: Degradation, entry: Entry, repeat: number): Answer | undefined {
    const passing = this.#passing(entry, repeat);
    const sample = passing && this.#real(passing);
    this.#realOthers ??= this.#others
      .flatMap((other) => this.#real(other) ?? [])
      .flatMap((other) => turnsIn(other).map((turn) => ({ ...turn, position: other.position })));
    const later = this.#realOthers.filter(({ position }) => position > entry.position);
    const earlier = this.#realOthers.filter(({ position }) => position < entry.position);
    return sample && degrade(kind, sample, [...later, ...earlier]);
  }

  /**
   * Scores the answers and decides the gates as any run does, in `options.store`, with a stand-in for the target.
   * The caller closes the run.
   */
  async play(
    session: Session,
    { plan, cases, kind }: { plan: Plan; cases: Iterable<RunCase>; kind?: Degradation },
    options: CallOptions,
  ): Promise<Evidence & { run: RunJournal }> {
    const { secrets } = session.suite;
    [this.#secrets, this.#realOthers] = [secrets, undefined];
    const run = await deriveRun(options, {
      parts: plan,
      reuse: { secrets },
      fill: async (add) => {
        for (const runCase of cases) add(runCase, this.#unchanged(plan, runCase, secrets, kind));
        return { plan: { ...plan, gates: kind ? plan.gates.filter(bearsOnAnswers) : plan.gates } };
      },
    });
    const standIn = { ...session, suite: { ...session.suite, target: this.#target(kind) } };
    const rounds = kind && sparingConfirmations(run);
    try {
      // A cached answer would be that of another kind.
      return {
        run,
        summary: await executeRun(
          run,
          standIn,
          { ...options, cache: options.cache && "judge" },
          { isReplay: true, rounds },
        ),
      };
    } catch (error) {
      run.close();
      throw error;
    }
  }

  /** An answer that stays as it was keeps its judges' verdicts, which are paid for already. */
  *#unchanged(plan: Plan, runCase: RunCase, secrets: Secrets, kind?: Degradation): Generator<DerivedStep> {
    const entry = this.entryOf(runCase.case.id);
    for (let repeat = 1; entry && repeat <= plan.repeats; repeat++) {
      const answered = latestStep(entry, plan.target, repeat);
      if (answered?.answer === undefined || (kind && this.degraded(kind, entry, repeat))) continue;
      const answerHash = answered.answer.hash;
      const stored = this.#stored(answered);
      // Version 0.1 judged an answer with its secrets hidden.
      const verdicts = (stored && (stored.seals || realAnswer(stored, secrets)) ? plan.scorers : []).flatMap(
        (scorer) => {
          const key = isPaid(scorer) && scoreKey(scorer, plan.target, runCase, answerHash, repeat);
          return stepsAt(entry, repeat).findLast((step) => step.key === key && isSettled(step)) ?? [];
        },
      );
      for (const step of [answered, ...verdicts]) yield { step, detail: { ...this.#stored(step), spans: [] } };
    }
  }

  #target(kind?: Degradation): SuiteTarget {
    const { target, repeats } = this.source.info.plan;
    const replayed = ({ id }: Question, step: StepContext): [Answer, StoredStep] => {
      const entry = this.entryOf(id);
      // A gate that asks again gets what the real run got then or, past that, the planned answers in turn.
      const repeat = entry && latestStep(entry, target, step.repeat) ? step.repeat : ((step.repeat - 1) % repeats) + 1;
      const answered = entry && latestStep(entry, target, repeat);
      const stored = answered?.answer && this.#stored(answered);
      if (!entry || !stored) throw new Error(answered?.error ?? "there is no stored answer");
      const answer = this.#real({ entry, stored })?.answer;
      if (!answer) throw new Error(whySealed("answer", stored.seals));
      return [(kind && this.degraded(kind, entry, repeat)) ?? answer, answered];
    };
    return {
      name: target.name,
      identity: {},
      fields: [],
      async answer(question, step) {
        const [answer, { seconds }] = replayed(question, step);
        return { ...answer, seconds };
      },
      async transcript(question, step) {
        const [{ turns = [] }, { turnSeconds }] = replayed(question, step);
        return turns.map(({ input, answer }, index) => ({
          input,
          reply: { ...answer, seconds: turnSeconds?.[index] },
        }));
      },
    };
  }

  #passing(entry: Entry, repeat: number): StoredSample | undefined {
    const attempt = this.#attempts.at(entry, repeat);
    const stored =
      ["passed", "scored"].includes(statusOf(attempt)) && attempt.answered && this.#stored(attempt.answered);
    return stored ? { entry, stored } : undefined;
  }

  #stored(step: StoredStep): StoredAnswer | undefined {
    const { answer, seals } = this.source.detail(step);
    return answer && { answer, seals };
  }

  #real({ entry, stored }: StoredSample): (PassingAnswer & { readonly position: number }) | undefined {
    const secrets = this.#secrets;
    const testCase = secrets ? realCase(entry, secrets) : entry.case;
    const answer = secrets ? realAnswer(stored, secrets, testCase) : stored.answer;
    return testCase && answer && { case: testCase, answer, position: entry.position };
  }
}
