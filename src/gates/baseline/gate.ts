import type { BaselineRule } from "../../core/gate.ts";
import type { Entry, RunInfo } from "../../core/run.ts";
import { type Attempt, Attempts, type Mark, type RunMetric, sourcesOf } from "../../results/attempts.ts";
import type { BaselineResult, GateDecider } from "../../results/gate-result.ts";
import { meanOf, orNull } from "../../results/statistics.ts";
import { type GateDecision, isFall, rule, type Series, type Trial, type Watched } from "./decision.ts";
import { explain } from "./explain.ts";
import { CaseMatcher, type Match } from "./matching.ts";
import { changedScorers, comparableMetrics, protectsNothing, rounded, watchedBy, watchOf } from "./metrics.ts";

/** What this run has of a case. */
interface Asked {
  readonly id: string;
  readonly position: number;
  readonly answers: number;
  /** One for each metric watched. */
  readonly results: readonly Result[];
}

interface Result {
  readonly now: Trial["now"];
  /** Whether each answer had to get a score. */
  readonly due: boolean;
  /** Whether all the planned answers met the metric's pass rule, if it has one. */
  readonly passed?: boolean;
}

/** Sets a run's cases against a baseline's. */
export class BaselineGate implements GateDecider {
  readonly #gate: BaselineRule;
  readonly #info: RunInfo;
  readonly #reader: Attempts;
  readonly #matcher: CaseMatcher;
  readonly #asked = new Map<string, Asked>();
  readonly #versions = new Set<string>();
  readonly #changedScorers: readonly string[];
  readonly #watched: readonly (Watched & { readonly sources: readonly RunMetric[] })[];
  readonly #isWorthless: boolean;

  constructor(gate: BaselineRule, info: RunInfo) {
    this.#gate = gate;
    this.#info = info;
    this.#reader = new Attempts(info);
    this.#matcher = new CaseMatcher(gate.content, info.plan.target.fields);
    const { metrics } = this.#reader;
    const changed = changedScorers(gate.content, info.plan, watchedBy(gate, info.plan));
    this.#changedScorers = [...changed.keys()];
    const spoilt = [...changed.values()].flat();
    const comparable = comparableMetrics(gate.content, info.plan);
    const watched = watchedBy(gate, info.plan)
      .filter((name) => (gate.replacing ? comparable.includes(name) : !spoilt.includes(name)))
      .flatMap((name) => metrics.filter((one) => one.name === name));
    this.#watched = watched.map((metric) => ({ ...watchOf(metric), sources: sourcesOf(metric.name, metrics) }));
    this.#isWorthless =
      info.plan.strict === true &&
      !gate.replacing &&
      watched[0] !== undefined &&
      protectsNothing(gate.content, watched[0]);
  }

  add([first]: readonly Attempt[]): void {
    if (first) this.addEntry(first.entry);
  }

  /** Takes a case in, or takes it in again once it has more answers. */
  addEntry(entry: Entry): void {
    const { steps, ...runCase } = entry;
    const { id } = entry.case;
    if (!this.#asked.has(id)) this.#matcher.add(runCase);
    const attempts = this.#attemptsOf(entry);
    const results = this.#watched.map(({ metric, sources }): Result => {
      const marks = attempts.map(({ marks }) => marks[metric]);
      const passed = passedOn(metric, marks.slice(0, this.#info.plan.repeats));
      return { now: marks.map(plainMark), due: sources.some((source) => this.#reader.isDue(source, entry)), passed };
    });
    this.#asked.set(id, { id, position: entry.position, answers: attempts.length, results });
    for (const { part, versions } of steps) {
      if (versions && part !== this.#info.plan.target.hash) for (const version of versions) this.#versions.add(version);
    }
  }

  /** What to ask next: for each case's position, the last repeat wanted. */
  asks(): Map<number, number> {
    const { asks } = this.#rule(this.#series());
    return new Map([...asks].map(([id, last]) => [(this.#asked.get(id) as Asked).position, last]));
  }

  decide(): BaselineResult {
    const { baseline, content, replacing } = this.#gate;
    const { repeats, strict } = this.#info.plan;
    const [matches, asked, series] = [this.#matches(), [...this.#asked.values()], this.#series()];
    const ruling = this.#rule(series);
    const idsOf = (test: (match: Match | undefined, one: Asked) => unknown): string[] =>
      asked.filter((one) => test(matches.get(one.position), one)).map(({ id }) => id);
    const isSkipped = ({ now }: Trial): boolean => now.every((mark) => mark === "skipped");
    const usual = this.#watched.map(({ metric }) =>
      meanOf(content.cases.flatMap(({ scores }) => scores[metric] ?? [])),
    );
    const unaccepted = idsOf(
      (match, one) => strict && !replacing && !this.#vouches(match) && this.#fails(one, match, usual),
    );
    // A metric has evidence if some case has a score on it, or none should have.
    const unscored = series.filter(
      ({ trials }, index) =>
        trials.length > 0 && asked.every(({ results }) => results[index]?.now.every((mark) => mark === "skipped")),
    );
    const hasScore = asked.some(({ results }) => results.some(({ now }) => now.some((mark) => mark !== "skipped")));
    const isWhole = replacing || (hasScore && unscored.length + unaccepted.length + this.#changedScorers.length === 0);

    const lead = series.find(({ trials }) => trials.length > 0);
    const trials = lead?.trials.filter(({ before }) => before.length > 0) ?? [];
    const planned = trials.map(({ now }) => now.slice(0, repeats));
    const scored = planned.map((marks) => marks.filter((mark) => typeof mark === "number"));
    const result: BaselineResult = {
      baseline,
      metric: lead?.metric ?? watchedBy(this.#gate, this.#info.plan)[0] ?? "pass",
      value: orNull(meanOf(scored.filter((scores) => scores.length > 0).map(meanOf))),
      before: orNull(meanOf(trials.map(({ before }) => meanOf(before)))),
      status: isWhole || ruling.status === "failed" ? ruling.status : "inconclusive",
      scored: scored.flat().length,
      errors: planned.flat().filter((mark) => mark === "error").length,
      metrics: this.#watched.map(({ metric }) => metric),
      compared: idsOf((match) => this.#vouches(match)).length,
      regressed: [...new Set(ruling.fallen.map(({ id }) => id))],
      drops: ruling.drops,
      added: idsOf((match) => !match),
      removed: this.#isSelection ? [] : this.#matcher.unmatched.map(({ id }) => id),
      edited: idsOf((match) => match?.edited),
      changedScorers: this.#changedScorers,
      unaccepted,
      skipped: [...new Set(series.flatMap((one) => one.trials.filter(isSkipped).map(({ id }) => id)))],
      extraAnswers: asked.reduce((sum, { answers }) => sum + answers - repeats, 0),
      toAsk: [...ruling.asks].reduce((sum, [id, last]) => sum + last - (this.#asked.get(id) as Asked).answers, 0),
    };
    const context = {
      gate: this.#gate,
      plan: this.#info.plan,
      ruling,
      versions: [...this.#versions],
      isWorthless: this.#isWorthless,
      unscored: hasScore ? unscored.map(({ metric }) => metric) : result.metrics,
    };
    return { ...result, reason: explain(result, context) };
  }

  get #isSelection(): boolean {
    return Object.keys(this.#info.plan.selection).length > 0;
  }

  #matches(): ReadonlyMap<number, Match> {
    return this.#matcher.matches(!this.#isSelection);
  }

  /** Whether the baseline's scores say how a case should do today. An edit must not carry a drop into a new baseline. */
  #vouches(match: Match | undefined): match is Match {
    return match !== undefined && !this.#isWorthless && (!match.edited || this.#gate.replacing === true);
  }

  /** A score without a pass rule fails at the bottom of its scale, or far under the case's earlier ones, or the usual. */
  #fails({ results }: Asked, match: Match | undefined, usual: readonly number[]): boolean {
    return this.#watched.some((watched, index) => {
      const { now, passed } = results[index] as Result;
      const earlier = match?.stored.scores[watched.metric];
      const bar = earlier?.length ? Math.min(...earlier) : (usual[index] as number);
      return now.slice(0, this.#info.plan.repeats).some((mark) => {
        if (typeof mark !== "number") return mark !== "skipped";
        return passed === undefined ? mark <= watched.scale[0] || isFall(bar, mark, watched) : !passed;
      });
    });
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
    const matches = this.#matches();
    const { repeats } = this.#gate.content;
    return this.#watched.map((watched, index) => {
      const trials: Trial[] = [];
      for (const { id, position, results } of this.#asked.values()) {
        const [match, { now, due }] = [matches.get(position), results[index] as Result];
        if (!this.#vouches(match)) continue;
        const scores = match.stored.scores[watched.metric] ?? [];
        if (scores.length === 0 && (match.edited || now.every((mark) => mark === "skipped"))) continue;
        // A score that was due and missing then counts at its worst, as one that is missing now does.
        const lacking = due ? Math.max(0, repeats - scores.length) : 0;
        trials.push({ id, now, before: lacking > 0 ? [...scores, ...Array(lacking).fill(watched.scale[0])] : scores });
      }
      return { ...watched, trials };
    });
  }

  #rule(series: readonly Series[]): GateDecision {
    const { cases, repeats: measured } = this.#gate.content;
    const { repeats, selection } = this.#info.plan;
    const baseline = { cases: cases.length, repeats: measured };
    return rule(series, { repeats, baseline, casesOnly: selection.shard !== undefined });
  }
}

function plainMark(mark: Mark | undefined): Trial["now"][number] {
  if (mark?.status === "ok" && !mark.value.doubt) return rounded(mark.value.value);
  if (mark === undefined || mark.status === "skipped") return "skipped";
  return mark.status === "missing" ? "missing" : "error";
}

function passedOn(metric: string, marks: readonly (Mark | undefined)[]): boolean | undefined {
  const verdicts = marks.flatMap((mark) =>
    mark?.status === "ok" ? (metric === "pass" ? mark.value.value === 1 : (mark.value.pass ?? [])) : [],
  );
  return verdicts.length > 0 ? verdicts.every(Boolean) : undefined;
}
