import type { BaselineRule } from "../../core/gate.ts";
import { nameKey } from "../../core/names.ts";
import type { Entry, Plan, RunInfo } from "../../core/run.ts";
import { type Attempt, Attempts } from "../../results/attempts.ts";
import {
  type BaselineComparison,
  type BaselineResult,
  type Blocker,
  type GateDecider,
  type GateResult,
  withKnownFailures,
} from "../../results/gate-result.ts";
import { meanOf, orNull } from "../../results/statistics.ts";
import { knownFailureOf } from "../../text/known-failure.ts";
import { type AskedCase, askedCase, type CaseResult } from "./asked.ts";
import { decide, type GateDecision, isFall, type Series, type Trial, type Watched } from "./decision.ts";
import { explain, type Gaps } from "./explain.ts";
import { CaseMatcher, type Match } from "./matching.ts";
import { type Coverage, coverageOf, outlastsChange, protectsNothing, userChanged, userName } from "./metrics.ts";
import { movesOf } from "./moves.ts";
import { sizeOf, storedParts } from "./turns.ts";

/** Sets a run's cases against a baseline's. */
export class BaselineGate implements GateDecider {
  readonly #rule: BaselineRule;
  readonly #plan: Plan;
  readonly #reader: Attempts;
  readonly #matcher: CaseMatcher;
  readonly #coverage: Coverage;
  /** Whether what the baseline says nothing of must pass. A baseline's successor is there to record it. */
  readonly #isStrict: boolean;
  readonly #isWorthless: boolean;
  readonly #userChanged: boolean;
  readonly #asked = new Map<string, AskedCase>();
  /** The cases marked `known_failure`. They are found in the baseline, and decide nothing. */
  readonly #marked = new Map<string, AskedCase>();
  readonly #versions = new Set<string>();

  constructor(rule: BaselineRule, info: RunInfo) {
    this.#rule = rule;
    this.#plan = info.plan;
    this.#reader = new Attempts(info);
    this.#matcher = new CaseMatcher(rule.content, info.plan.target.fields);
    this.#coverage = coverageOf(rule, info.plan, this.#reader.metrics);
    this.#isStrict = info.plan.strict === true && !rule.replacing;
    this.#userChanged = userChanged(rule.content, info.plan.target);
    const [lead] = this.#coverage.watched;
    this.#isWorthless = this.#isStrict && lead !== undefined && protectsNothing(rule.content, lead);
  }

  add([first]: readonly Attempt[]): void {
    if (first) this.addEntry(first.entry);
  }

  /** Takes a case in, or takes it in again once it has more answers. */
  addEntry(entry: Entry): void {
    const { steps, ...runCase } = entry;
    const { watched, unmeasured } = this.#coverage;
    const cases = knownFailureOf(entry.case, this.#plan) === undefined ? this.#asked : this.#marked;
    if (!cases.has(entry.case.id)) this.#matcher.add(runCase);
    const metrics = [...watched, ...unmeasured].map(({ metric }) => metric);
    cases.set(entry.case.id, askedCase(entry, this.#reader, metrics));
    for (const { part, versions = [] } of steps) {
      if (part !== this.#plan.target.hash) for (const version of versions) this.#versions.add(version);
    }
  }

  /** What to ask next: for each case's position, the last repeat wanted. */
  asks(): Map<number, number> {
    const { asks } = this.#decide(this.#series());
    return new Map([...asks].map(([id, last]) => [this.#case(id).position, last]));
  }

  decide(): BaselineResult {
    const { watched } = this.#coverage;
    const isUserChanged = this.#userChanged && this.#ids((match, { hasGoal }) => match && hasGoal).length > 0;
    const changedScorers = [...this.#coverage.changedScorers, ...(isUserChanged ? [userName] : [])];
    const series = this.#series();
    const decision = this.#decide(series);
    const gaps = this.#gaps(series);
    const lacks = [changedScorers, gaps.failing, gaps.erring, gaps.unmeasured, gaps.unscored].flat().length > 0;
    const isComplete = this.#rule.replacing || !(lacks || gaps.mostlyNew || gaps.isAllMarked || watched.length === 0);
    const isSkipped = ({ now }: Trial): boolean => now.every((mark) => mark === "skipped");
    const result: BaselineResult = {
      baseline: this.#rule.baseline,
      ...this.#means(series, decision),
      status: isComplete || decision.status === "failed" ? decision.status : "inconclusive",
      metrics: watched.map(({ metric }) => metric),
      regressed: [...new Set(decision.fallen.map(({ id }) => id))],
      drops: decision.drops,
      added: this.#ids((match) => !match),
      removed: this.#isSelection ? [] : this.#matcher.unmatched.map(({ id }) => id),
      edited: this.#ids((match) => match?.edited),
      changedScorers,
      unaccepted: [...gaps.failing, ...gaps.erring],
      skipped: [...new Set(series.flatMap(({ trials }) => trials.filter(isSkipped).map(({ id }) => id)))],
      extraAnswers: [...this.#asked.values()].reduce((sum, { answers }) => sum + answers - this.#plan.repeats, 0),
      toAsk: [...decision.asks].reduce((sum, [id, last]) => sum + last - this.#case(id).answers, 0),
    };
    const hasLookalike = (id: string): boolean =>
      this.#rule.content.cases.some((other) => other.id !== id && nameKey(other.id) === nameKey(id));
    const context = { rule: this.#rule, plan: this.#plan, decision, gaps, versions: [...this.#versions], hasLookalike };
    return withKnownFailures({ ...result, reason: explain(result, context) }, this.#marked.size);
  }

  blocking(result: GateResult): Blocker[] {
    const moved = [...this.compare(result).cases].filter(([id]) => this.#asked.has(id));
    const series = this.#series();
    return [
      ...moved.flatMap(([id, { move }]) => (move.kind === "regressed" || move.kind === "new" ? id : [])),
      ...(result.status === "inconclusive" ? [...this.#gaps(series).erring, ...this.#decide(series).doubted] : []),
    ].map((id) => ({ id }));
  }

  compare(result: GateResult): BaselineComparison {
    const series = this.#series([...this.#asked.values(), ...this.#marked.values()]);
    const moves = movesOf(series, result as BaselineResult);
    for (const id of this.#gaps(series).failing)
      if (moves.get(id)?.kind !== "regressed") moves.set(id, { kind: "new" });
    const positionOf = (id: string): number => (this.#marked.get(id) ?? this.#case(id)).position;
    return {
      baseline: this.#rule.baseline,
      cases: new Map([...moves].map(([id, move]) => [id, { position: positionOf(id), move }])),
      compared: new Set(series.flatMap(({ trials }) => trials.map(({ id }) => id))),
    };
  }

  get #isSelection(): boolean {
    return Object.keys(this.#plan.selection).length > 0;
  }

  #case(id: string): AskedCase {
    return this.#asked.get(id) as AskedCase;
  }

  #match({ position }: AskedCase): Match | undefined {
    return this.#matcher.matches(!this.#isSelection).get(position);
  }

  #ids(test: (match: Match | undefined, asked: AskedCase) => unknown): string[] {
    return [...this.#asked.values()].filter((asked) => test(this.#match(asked), asked)).map(({ id }) => id);
  }

  /** An edit excuses no drop in a case's grades, nor lets one into a new baseline. Only its old `pass` is void. */
  #series(cases: readonly AskedCase[] = [...this.#asked.values()]): Series[] {
    const { content, replacing } = this.#rule;
    return this.#coverage.watched.map((watched) => {
      const holdsAfterEdit = replacing || (this.#isStrict && watched.metric !== "pass");
      const [trials, parts]: [Trial[], Trial[]] = [[], []];
      for (const asked of this.#isWorthless ? [] : cases) {
        const [match, result] = [this.#match(asked), asked.results[watched.metric] as CaseResult];
        const { now, due } = result;
        if (!match || (match.edited && !holdsAfterEdit)) continue;
        if (asked.hasGoal && this.#userChanged && !outlastsChange(watched.metric, this.#rule)) continue;
        const scores = match.stored.scores[watched.metric] ?? [];
        if (scores.length === 0 && (match.edited || now.every((mark) => mark === "skipped"))) continue;
        // A score that was due and missing then counts at its worst, as one that is missing now does.
        const filled = (known: readonly number[]): readonly number[] =>
          due ? [...known, ...Array(Math.max(0, content.repeats - known.length)).fill(watched.scale[0])] : known;
        trials.push({ id: asked.id, now, before: filled(scores) });
        for (const [part, before] of match.saysSame ? storedParts(match.stored, watched.metric) : []) {
          parts.push({ id: asked.id, part, now: result.parts.get(part) ?? [], before: filled(before) });
        }
      }
      return { ...watched, trials, parts };
    });
  }

  #decide(series: readonly Series[]): GateDecision {
    const { repeats, selection } = this.#plan;
    const baseline = sizeOf(this.#rule.content);
    return decide(series, { repeats, baseline, casesOnly: selection.shard !== undefined });
  }

  /** The metric that fails the gate, or else the first that has cases to compare, then and now. */
  #means(
    series: readonly Series[],
    { fallen, drops }: GateDecision,
  ): Pick<BaselineResult, "metric" | "value" | "before" | "compared" | "paired" | "scored" | "errors"> {
    const failing = fallen.find(({ confirmed }) => confirmed) ?? drops.find(({ significant }) => significant);
    const shown = series.find((one) => (failing ? one.metric === failing.metric : one.trials.length > 0));
    const { metric = series[0]?.metric ?? "pass", trials = [] } = shown ?? {};
    const planned = trials.map(({ now }) => now.slice(0, this.#plan.repeats));
    const scored = planned.map((marks) => marks.filter((mark) => typeof mark === "number"));
    // An old failure that now has an error must not read as a gain.
    const paired = scored.some(({ length }) => length > 0) ? trials.filter((_, at) => scored[at]?.length) : trials;
    const earlier = paired.map(({ id }) => this.#match(this.#case(id))?.stored.scores[metric] ?? []);
    const meanOfCases = (cases: readonly (readonly number[])[]): number | null =>
      orNull(meanOf(cases.filter((scores) => scores.length > 0).map(meanOf)));
    return {
      metric,
      value: meanOfCases(scored),
      before: meanOfCases(earlier),
      compared: trials.length,
      paired: scored.filter(({ length }) => length > 0).length,
      scored: scored.flat().length,
      errors: planned.flat().filter((mark) => mark === "error").length,
    };
  }

  /** What the baseline cannot vouch for, and what this run fails to show. */
  #gaps(series: readonly Series[]): Gaps {
    const { watched, unmeasured } = this.#coverage;
    const { cases } = this.#rule.content;
    const all = [...this.#asked.values()];
    const planned = (asked: AskedCase, { metric }: Watched): Trial["now"] =>
      asked.results[metric]?.now.slice(0, this.#plan.repeats) ?? [];
    const hasScores = (one: Watched): boolean =>
      all.some((asked) => planned(asked, one).some((mark) => mark !== "skipped"));
    const usual = watched.map(({ metric }) => meanOf(cases.flatMap(({ scores }) => scores[metric] ?? [])));
    const isUnknown = (match: Match | undefined): boolean =>
      this.#isStrict && (!match || match.edited || this.#isWorthless);
    const errs = (asked: AskedCase): boolean => watched.some((one) => planned(asked, one).includes("error"));
    const fails = (asked: AskedCase, one: Watched, bar: number): boolean => {
      const { now, parts, passed } = asked.results[one.metric] as CaseResult;
      const marks = [now, ...parts.values()].flatMap((all) => all.slice(0, this.#plan.repeats));
      return marks.some((mark) => falls(mark, passed, bar, one));
    };
    // Earlier grades are in the series already, where a fall is asked again before it counts.
    const barOf = (match: Match | undefined, index: number): number =>
      match?.stored.scores[watched[index]?.metric ?? ""]?.length ? -Infinity : (usual[index] as number);
    const isGraded = all.every((asked) => watched[0] && asked.results[watched[0].metric]?.passed === undefined);
    const [lead] = series;
    const cannotFall = ({ id, before }: Trial): boolean =>
      this.#asked.has(id) && before.length > 0 && before.every((score) => score === lead?.scale[0]);
    const [added, removed] = [this.#ids((match) => !match).length, this.#matcher.unmatched.length];
    return {
      failing: this.#ids(
        (match, asked) =>
          isUnknown(match) && !errs(asked) && watched.some((one, index) => fails(asked, one, barOf(match, index))),
      ),
      erring: this.#ids((match, asked) => isUnknown(match) && errs(asked)),
      unmeasured: unmeasured
        .filter((one) => all.some((asked) => fails(asked, one, one.scale[1])))
        .map(({ metric }) => metric),
      unwatched: unmeasured.filter(hasScores).map(({ metric }) => metric),
      unscored: series
        .filter((one) => !hasScores(one) && (one.trials.length > 0 || !watched.some(hasScores)))
        .map(({ metric }) => metric),
      mostlyNew:
        this.#isStrict && isGraded && !this.#isSelection && added > all.length / 2 && removed > cases.length / 2,
      isWorthless: this.#isWorthless,
      isAllMarked: this.#marked.size > 0 && !!lead && lead.trials.filter(cannotFall).length === all.length,
    };
  }
}

/** Without a pass rule, a score fails at the bottom of its scale, or far under `bar`. */
function falls(mark: Trial["now"][number], passed: boolean | undefined, bar: number, watched: Watched): boolean {
  if (typeof mark !== "number") return mark !== "skipped";
  return passed === undefined ? mark <= watched.scale[0] || isFall(bar, mark, watched) : !passed;
}
