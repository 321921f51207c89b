import { randomUUID } from "node:crypto";
import { invalid, StopRun } from "../core/errors.ts";
import { isThreshold } from "../core/gate.ts";
import type { CaseOrder, EarlyStop, Entry, RunWriter } from "../core/run.ts";
import type { Loss } from "../gates/rivals.ts";
import { totalRisk } from "../gates/sequential-gate.ts";
import type { Bounds } from "../results/figure.ts";
import { Contest } from "./contest.ts";
import { FallenCases } from "./fallen-cases.ts";
import type { Schedule } from "./schedule.ts";
import { type Population, SequentialTest, stages } from "./sequential-test.ts";
import { type Work, workOn } from "./work.ts";

/**
 * A schedule for each run, be it one run or all the variants of a matrix. Call it once the runs are begun or continued.
 * It must come first among a run's schedules, since it holds work back while earlier cases end. A beaten variant
 * waits to learn whether the leaders pass, so the caller must `end` each variant's schedule. Keeping variants level is
 * the caller's job too. It throws `InvalidInput` when there is nothing to decide.
 */
export function untilDecided(runs: readonly RunWriter[]): Schedule[] {
  const sizes = runs.flatMap(({ info }) => [info.plan.experiment?.size ?? 1, info.order?.variants ?? 1]);
  const variants = Math.max(runs.length, ...sizes);
  // A run keeps its order for good: a new one would be a second try at the same test.
  const seed = runs.find(({ info }) => info.order)?.info.order?.seed ?? randomUUID();
  const schedules = runs.map((run) => new UntilDecided(run, { seed, ...run.info.order, variants }));

  const hasGates = runs.some(({ info }) => info.plan.gates.some(isThreshold));
  const risk = totalRisk / (hasGates ? 2 : 1) / (variants * (variants - 1));
  for (const terms of new Set(schedules.map((schedule) => schedule.terms))) {
    const group = schedules.filter((schedule) => schedule.terms === terms);
    const size = group[0]?.headlineCases;
    if (group.length === 1 || !size) continue;
    const contest = new Contest(group, size, risk);
    for (const schedule of group) schedule.contest = contest;
  }
  if (!schedules.some(({ hasQuestion }) => hasQuestion)) {
    const matrix = runs.length > 1 ? "no two variants have the same cases and scorers" : "there is no matrix";
    throw invalid(`--until-decided has nothing to decide: no gate concerns these cases, and ${matrix}`, {
      fix: "add a gate, such as { metric: pass, min: 0.8 }, or leave out --until-decided",
    });
  }
  for (const schedule of schedules) schedule.begin();
  return schedules;
}

/** The run's own figures rest on the first cases of its order, so a few are asked even if no gate concerns them. */
const fewestCases = 10;

/** Asking runs ahead of an unfinished case by this many cases for each one in hand, or by a tenth of those asked. */
const casesAhead = 8;

/** Past this, no more cases are in flight than have ended, so that a high concurrency does not overshoot the decision. */
const firstInFlight = 32;

/** A case that lanes have been given. */
interface OpenCase {
  readonly rank: number;
  /** How many were given before it. */
  readonly turn: number;
  readonly isAdmitted: Promise<boolean>;
  readonly admit: (may: boolean) => void;
  /** How many of its repeats have yet to end. */
  repeats: number;
}

/**
 * Gives lanes the first cases that an open question needs. When none does, it holds them until the cases in flight
 * have ended, and stops the run only if the answer stands with those too.
 */
class UntilDecided implements Schedule {
  contest?: Contest<UntilDecided>;
  readonly #run: RunWriter;
  readonly #test: SequentialTest;
  readonly #fallen?: FallenCases;
  readonly #all: Population;
  readonly #first: Population;
  /** By position. Those that are refused stay, so that all their repeats are. */
  readonly #open = new Map<number, OpenCase>();
  readonly #waiting: OpenCase[] = [];
  readonly #inFlight = new Set<OpenCase>();
  readonly #order: CaseOrder;
  #turns = 0;
  #mostOpen = 0;
  #unsettled: number;
  #isOver = false;

  constructor(run: RunWriter, order: CaseOrder) {
    const { plan, cases } = run.info;
    this.#run = run;
    this.#order = order;
    if (plan.gates.some((gate) => "baseline" in gate)) this.#fallen = new FallenCases(run);
    this.#test = new SequentialTest(run, order.seed, (entry) => this.#fallen?.add(entry));
    this.#all = this.#test.population(Array.from({ length: cases }, (_, rank) => rank));
    this.#first = this.#test.population(this.#all.ranks.slice(0, fewestCases));
    this.#unsettled = this.#test.unsettled.length;
  }

  /** The same for variants whose scores can be paired. */
  get terms(): string {
    return [this.#order.seed, this.#test.headline?.terms].join();
  }

  get headlineCases(): number | undefined {
    return this.#test.headline?.cases.ranks.length;
  }

  get scores(): readonly (Bounds | undefined)[] {
    return this.#test.scores;
  }

  get hasQuestion(): boolean {
    return Boolean(this.contest || this.#fallen || this.#test.gates.some(({ cases }) => cases.ranks.length > 0));
  }

  /** Reads what earlier invocations stored. */
  begin(): void {
    this.#run.update({ order: this.#order, earlyStop: undefined });
    this.#test.restart();
    this.#test.advance();
  }

  *entries(): Generator<Entry | Work> {
    this.contest?.update();
    for (const rank of this.#test.unsettled) yield this.#offer(rank);
    while (!this.#isOver) {
      if (this.#unsettled === 0) this.#fallen?.look();
      const wanted = this.#wanted().flatMap((cases) => cases.next(stages.offered) ?? []);
      // A lane that gets nothing ends, and the cases in flight may yet reopen a question.
      const rank = wanted.length > 0 ? Math.min(...wanted) : this.#all.next(stages.offered);
      if (rank === undefined) return;
      yield this.#fallen?.toAsk.shift() ?? this.#offer(rank);
    }
  }

  /** Second tries and re-asks are of cases that have ended, and need no leave. */
  admit({ entry }: Work): boolean | Promise<boolean> {
    return this.#open.get(entry.position)?.isAdmitted ?? true;
  }

  release(work: Work): void {
    const open = this.#open.get(work.entry.position);
    if (open && --open.repeats > 0) return;
    this.#run.stored().then(
      () => (open ? this.#end(open, work.entry) : this.#fallen?.end(work)),
      (error) => {
        if (!(error instanceof StopRun)) throw error;
        this.#refuseRest();
      },
    );
  }

  end(hasFailed: boolean): void {
    this.contest?.end(this, hasFailed);
    for (const schedule of this.contest?.variants ?? []) schedule.#admitWaiting();
  }

  /** One failed gate fails the run, whatever the others would say. */
  get #hasFailed(): boolean {
    return Boolean(this.#fallen?.isConfirmed) || this.#test.gates.some(({ test }) => test.status === "failed");
  }

  get #loss(): Loss<UntilDecided> | undefined {
    return this.contest?.lossOf(this, this.#hasFailed);
  }

  #offer(rank: number): Entry {
    const entry = this.#test.ordered.entry(rank);
    const repeats = [...workOn(this.#run.info.plan, [entry])].length;
    let admit!: OpenCase["admit"];
    const isAdmitted = new Promise<boolean>((resolve) => {
      admit = resolve;
    });
    const open = { rank, repeats, turn: this.#turns++, isAdmitted, admit };
    this.#open.set(entry.position, open);
    this.#mostOpen = Math.max(this.#mostOpen, this.#open.size);
    if (this.#test.stageOf[rank] === stages.ended) this.#start(open);
    else {
      this.#test.stageOf[rank] = stages.offered;
      this.#waiting.push(open);
      this.#admitWaiting();
    }
    return entry;
  }

  #start(open: OpenCase): void {
    this.#inFlight.add(open);
    open.admit(true);
  }

  #end(open: OpenCase, entry: Entry): void {
    const { rank } = open;
    const attempts = this.#test.attemptsAt(rank);
    this.#open.delete(entry.position);
    this.#inFlight.delete(open);
    // Only a run that is stopping, for an interruption or its budget, leaves steps to do.
    if (attempts.some(({ pending }) => pending)) {
      this.#refuseRest();
      return;
    }
    if (this.#test.stageOf[rank] === stages.ended && --this.#unsettled === 0) this.#test.restart();
    this.#test.stageOf[rank] = stages.ended;
    this.#test.advance({ rank, attempts });
    this.#fallen?.add(entry);
    this.contest?.update();
    for (const schedule of this.contest?.variants ?? [this]) schedule.#admitWaiting();
  }

  /** The cases of the questions that are still open. A beaten variant's gates are among them: the exit code rests on all. */
  #wanted(): Population[] {
    if (!this.hasQuestion) return [this.#all];
    const { gates, headline } = this.#test;
    const contested = headline && this.contest?.isOpen && !this.#loss ? [headline.cases] : [];
    if (this.#hasFailed) return contested;
    const undecided = gates.filter(({ test }) => test.status === "inconclusive").map(({ cases }) => cases);
    return [this.#fallen ? this.#all : this.#first, ...undecided, ...contested];
  }

  #admitWaiting(): void {
    for (let next = this.#waiting[0]; next && this.#unsettled === 0; next = this.#waiting[0]) {
      const [oldest = next] = this.#inFlight;
      if (this.#wanted().every((cases) => cases.next(stages.started) === undefined)) {
        if (oldest !== next) return;
        if (this.#loss && !this.#hasFailed && !this.contest?.isSettled) return;
        this.#run.update({ earlyStop: this.#whyStopped() });
        this.#refuseRest();
        return;
      }
      if (next.turn - oldest.turn > Math.max(casesAhead * this.#mostOpen, oldest.turn / 10)) return;
      if (this.#inFlight.size >= Math.max(firstInFlight, next.turn / 2)) return;
      this.#waiting.shift();
      this.#test.stageOf[next.rank] = stages.started;
      this.#start(next);
    }
  }

  #refuseRest(): void {
    this.#isOver = true;
    for (const { admit } of this.#waiting.splice(0)) admit(false);
  }

  #whyStopped(): EarlyStop {
    const { contest } = this;
    const [loss, metric] = [this.#loss, this.#test.headline?.metric.name];
    if (loss && metric) {
      const { id, plan } = loss.by.#run.info;
      return { reason: "beaten", by: { run: id, variant: plan.variant }, metric, after: loss.after };
    }
    return { reason: contest?.isWonBy(this) && contest.variants.length === this.#order.variants ? "best" : "decided" };
  }
}
