import type { BaselineCase } from "../../core/baseline.ts";
import type { BaselineGate } from "../../core/gate.ts";
import type { Entry, RunInfo } from "../../core/run.ts";
import { count, some } from "../../core/wording.ts";
import { type Attempt, Attempts } from "../attempts.ts";
import type { GateKeeper, GateOutcome } from "../gates.ts";
import { meanOf, orNull } from "../statistics.ts";
import { extraRepeats, type Ruling, rule, type Series, type Trial } from "./ruling.ts";
import { rounded, scorersBehind, shortHash } from "./terms.ts";

export interface BaselineResult extends GateOutcome {
  readonly baseline: string;
  /** The baseline's mean of `metric` on the cases compared, as `value` is this run's. */
  readonly before: number | null;
  readonly metrics: readonly string[];
  /** The cases that fell on every answer of this run. */
  readonly regressed: readonly string[];
  /** Where the total looked low, the paired test that decided. */
  readonly drops: Ruling["drops"];
  /** Cases and scorers that differ from the baseline's, and so were not compared. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly edited: readonly string[];
  /** Cases that had a score in the baseline and get none now. */
  readonly skipped: readonly string[];
  readonly changedScorers: readonly string[];
  /** Answers asked beyond the run's repeats. They count in no reported score. */
  readonly extraAnswers: number;
  /** Answers that must still be asked before the gate can be decided. */
  readonly toAsk: number;
}

interface Compared {
  readonly position: number;
  readonly answers: number;
  readonly trials: Readonly<Record<string, Trial>>;
  readonly scores: BaselineCase["scores"];
}

/** Sets a run's cases against a baseline's. */
export class BaselineKeeper implements GateKeeper {
  readonly #gate: BaselineGate;
  readonly #info: RunInfo;
  readonly #reader: Attempts;
  readonly #unseen: Map<string, BaselineCase>;
  readonly #compared = new Map<string, Compared>();
  readonly #changes = { added: [] as string[], edited: [] as string[] };
  readonly #changedScorers: string[] = [];
  readonly #versions = new Set<string>();
  readonly #wanted: readonly string[];
  readonly #metrics: readonly string[];

  constructor(gate: BaselineGate, info: RunInfo) {
    const { metrics, scorers, cases } = gate.content;
    this.#gate = gate;
    this.#info = info;
    this.#reader = new Attempts(info);
    this.#unseen = new Map(cases.map((one) => [one.id, one]));
    this.#wanted = gate.metrics ?? (metrics.length > 1 ? metrics.filter((metric) => metric !== "recall") : metrics);
    const today = scorersBehind(info.plan, metrics);
    const spoilt = new Set<string>();
    for (const name of Object.keys({ ...scorers, ...today })) {
      const affected = [scorers[name], today[name]]
        .flatMap((scorer) => scorer?.metrics ?? [])
        .filter((metric) => this.#wanted.includes(metric));
      if (scorers[name]?.hash === today[name]?.hash || affected.length === 0) continue;
      this.#changedScorers.push(name);
      for (const metric of affected) spoilt.add(metric);
    }
    this.#metrics = this.#wanted.filter((metric) => !spoilt.has(metric));
  }

  add([first]: readonly Attempt[]): void {
    if (first) this.addEntry(first.entry);
  }

  /** Takes a case in, or takes it in again once it has more answers. */
  addEntry(entry: Entry): void {
    const { id } = entry.case;
    const stored = this.#unseen.get(id);
    this.#unseen.delete(id);
    const scores = this.#compared.get(id)?.scores ?? (stored?.hash === shortHash(entry) ? stored.scores : undefined);
    if (scores === undefined) {
      this.#changes[stored ? "edited" : "added"].push(id);
      return;
    }
    const attempts = this.#attemptsOf(entry);
    const trials: Record<string, Trial> = {};
    for (const metric of this.#metrics) {
      const before = scores[metric];
      if (before?.length) trials[metric] = { id, before, now: attempts.map((attempt) => markOf(attempt, metric)) };
    }
    this.#compared.set(id, { position: entry.position, answers: attempts.length, trials, scores });
    for (const { part, versions } of entry.steps) {
      if (versions && part !== this.#info.plan.target.hash) for (const version of versions) this.#versions.add(version);
    }
  }

  /** What to ask next: for each case's position, the last repeat wanted. */
  asks(): Map<number, number> {
    return new Map([...this.#rule().asks].map(([id, last]) => [(this.#compared.get(id) as Compared).position, last]));
  }

  decide(): BaselineResult {
    const { repeats, selection } = this.#info.plan;
    const ruling = this.#rule();
    const series = this.#series().filter(({ trials }) => trials.length > 0);
    const { metric = this.#wanted[0] ?? "pass", trials = [] }: Partial<Series> = series[0] ?? {};
    const planned = trials.map(({ now }) => now.slice(0, repeats));
    const scored = planned.map((marks) => marks.filter((mark) => typeof mark === "number"));
    const isSkipped = ({ now }: Trial): boolean => now.every((mark) => mark === "skipped");
    const hasEvidence = series.length > 0 && !series.some((one) => one.trials.every(isSkipped));
    const comparable = hasEvidence && this.#changedScorers.length === 0;
    const facts = {
      baseline: this.#gate.baseline,
      metric,
      value: orNull(meanOf(scored.filter((scores) => scores.length > 0).map(meanOf))),
      before: orNull(meanOf(trials.map(({ before }) => meanOf(before)))),
      status: comparable || ruling.status === "failed" ? ruling.status : "inconclusive",
      scored: scored.flat().length,
      errors: planned.flat().filter((mark) => mark === "error").length,
      metrics: this.#metrics,
      regressed: [...new Set(ruling.fallen.map(({ id }) => id))],
      drops: ruling.drops,
      ...this.#changes,
      removed: Object.keys(selection).length > 0 ? [] : [...this.#unseen.keys()],
      skipped: [...new Set(series.flatMap((one) => one.trials.filter(isSkipped).map(({ id }) => id)))],
      changedScorers: this.#changedScorers,
      extraAnswers: [...this.#compared.values()].reduce((sum, { answers }) => sum + answers - repeats, 0),
      toAsk: [...ruling.asks].reduce((sum, [id, last]) => sum + last - (this.#compared.get(id) as Compared).answers, 0),
    } satisfies BaselineResult;
    return { ...facts, reason: this.#explain(facts, ruling).join("\n") || undefined };
  }

  /** The planned repeats, then the re-asks that have ended. */
  #attemptsOf(entry: Entry): Attempt[] {
    const attempts = this.#reader.of(entry);
    while (entry.steps.some(({ repeat }) => repeat > attempts.length)) {
      const next = this.#reader.at(entry, attempts.length + 1);
      if (next.pending) break;
      attempts.push(next);
    }
    return attempts;
  }

  #series(): Series[] {
    const cases = [...this.#compared.values()];
    return this.#metrics
      .flatMap((metric) => this.#reader.metrics.filter(({ name }) => name === metric))
      .map(({ name, scale }) => ({ metric: name, scale, trials: cases.flatMap(({ trials }) => trials[name] ?? []) }));
  }

  #rule(): Ruling {
    const { repeats, selection } = this.#info.plan;
    const { cases, repeats: measured } = this.#gate.content;
    return rule(this.#series(), {
      repeats,
      baseline: { cases: cases.length, repeats: measured },
      casesOnly: selection.shard !== undefined,
    });
  }

  #explain(result: BaselineResult, ruling: Ruling): string[] {
    const { added, removed, edited, skipped, changedScorers, extraAnswers, toAsk } = result;
    const { repeats, rescored, selection } = this.#info.plan;
    const idsOf = (confirmed: boolean): string[] => [
      ...new Set(ruling.fallen.filter((fall) => fall.confirmed === confirmed).map(({ id }) => id)),
    ];
    const [confirmed, unconfirmed] = [idsOf(true), idsOf(false)];
    const first = ruling.fallen.find((fall) => fall.confirmed);
    const known = Object.values(this.#gate.content.scorers).flatMap(({ versions = [] }) => versions);
    const moved = [...this.#versions].filter((version) => known.length > 0 && !known.includes(version));
    const lines = [
      first &&
        `${some(confirmed)}: ${first.metric === "pass" ? `always passed before, and failed all ${first.answers} answers now` : `${first.metric} is far under the baseline's on all ${first.answers} answers`}`,
      unconfirmed.length > 0 && `${some(unconfirmed)}: fell on every answer so far`,
      ...ruling.drops.map(
        ({ metric, p, significant }) =>
          `${metric} looked low, and over ${repeats + extraRepeats} repeats it is ${significant ? "lower than in the baseline" : "within chance of the baseline"} (p = ${Number(p.toPrecision(2))})`,
      ),
      toAsk > 0 &&
        `cases must be asked again before it can be decided${rescored ? ", which a rescored run cannot do" : ": resume this run"}`,
      toAsk === 0 && ruling.status === "inconclusive" && "the steps that failed could decide it either way",
      changedScorers.length > 0 &&
        `${some(changedScorers)} changed since the baseline, so scores cannot be compared: measure it again with \`bareme baseline\``,
      changedScorers.length === 0 &&
        moved.length > 0 &&
        `the judge answered as ${some(moved)}, and as ${some(known)} in the baseline`,
      this.#compared.size === 0 && "no case of this run is in the baseline as it is",
      ...Object.entries({ new: added, edited, removed, "no longer scored": skipped }).map(
        ([change, ids]) => ids.length > 0 && `${change}, and so not compared: ${some(ids)}`,
      ),
      this.#wanted.length === 0 && "the baseline holds no score",
      selection.shard && "a shard is judged case by case: the total waits for `bareme merge`",
      extraAnswers > 0 && `${count(extraAnswers, "extra answer")} asked, counted in no score`,
    ];
    return lines.filter((line) => typeof line === "string");
  }
}

function markOf({ marks }: Attempt, metric: string): Trial["now"][number] {
  const mark = marks[metric];
  if (mark?.status === "ok" && !mark.value.doubt) return rounded(mark.value.value);
  return mark === undefined || mark.status === "skipped" ? "skipped" : "error";
}
