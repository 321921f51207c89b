import type { Case } from "../core/case.ts";
import { caseIdentity } from "../core/case-identity.ts";
import type { Entry, RunCase, RunReader } from "../core/run.ts";

/** A case without an id gets its row's number, which moves when a row is inserted. */
const isNumbered = ({ case: { id }, position }: RunCase): boolean => id === String(position);

/** Finds cases, given in their order, in an earlier run: by id, or by question where either has none. */
export class CaseFinder {
  readonly #run: RunReader;
  readonly #byId = new Map<string, number>();
  readonly #byQuestion = new Map<string, Set<number>>();
  /** By position, the earlier cases that none has been found to be. */
  readonly #free = new Map<number, { readonly id: string; readonly isNumbered: boolean }>();
  readonly #waiting: { readonly runCase: RunCase; readonly likely: number }[] = [];
  /** How far the last case found has moved. */
  #shift = 0;

  constructor(run: RunReader) {
    this.#run = run;
    for (const entry of run.entries()) {
      const [{ position }, question] = [entry, this.#questionOf(entry.case)];
      this.#free.set(position, { id: entry.case.id, isNumbered: isNumbered(entry) });
      this.#byId.set(entry.case.id, position);
      this.#byQuestion.set(question, (this.#byQuestion.get(question) ?? new Set<number>()).add(position));
    }
  }

  /** The earlier case, if it can be told before the others are seen. If not, it is among `rest`. */
  find(runCase: RunCase): Entry | undefined {
    const isByQuestion = (position: number): boolean => {
      const earlier = this.#free.get(position);
      return earlier !== undefined && (earlier.isNumbered || isNumbered(runCase));
    };
    const likely = runCase.position + this.#shift;
    const named = this.#byId.get(runCase.case.id);
    const byQuestion = (): number | undefined => {
      const alike = this.#byQuestion.get(this.#questionOf(runCase.case));
      return alike?.has(likely) && isByQuestion(likely) ? likely : [...(alike ?? [])].find(isByQuestion);
    };
    const position = named !== undefined && this.#free.has(named) && !isByQuestion(named) ? named : byQuestion();
    if (position === undefined) return void this.#waiting.push({ runCase, likely });
    this.#shift = position - runCase.position;
    return this.#take(position);
  }

  /** The cases not yet found, each with the earlier one that stood in its place, if it is an edit of one. */
  *rest(): Generator<readonly [RunCase, Entry | undefined]> {
    for (const { runCase, likely } of this.#waiting.splice(0)) {
      const isInPlace = isNumbered(runCase) && this.#free.get(likely)?.isNumbered;
      yield [runCase, this.#take(isInPlace ? likely : this.#byId.get(runCase.case.id))];
    }
  }

  /** The ids of the earlier cases that none was found to be. */
  get missing(): string[] {
    return [...this.#free.values()].map(({ id }) => id);
  }

  #take(position: number | undefined): Entry | undefined {
    return position !== undefined && this.#free.delete(position) ? this.#run.entry(position) : undefined;
  }

  #questionOf(testCase: Case): string {
    return caseIdentity(
      testCase,
      this.#run.info.plan.target.fields.filter((name) => name !== "id"),
    ).hash;
  }
}
