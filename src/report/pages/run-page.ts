import type { Plan } from "../../core/run.ts";
import { valueName, variantName } from "../../core/variant.ts";
import { count, grouped } from "../../core/wording.ts";
import { type Diagnosis, diagnoses } from "../../results/diagnosis.ts";
import type { Figure } from "../../results/figure.ts";
import { type Summary, type Verdict, verdictIn } from "../../results/summary.ts";
import { scoredTurns, triesTable } from "../conversation-tables.ts";
import { keyMetrics, leadMetrics, shownMetrics, type Table } from "../metric-tables.ts";
import type { NextStep } from "../next-step.ts";
import * as say from "../phrases.ts";
import { type ChangeView, changeView } from "./change-view.ts";
import { type GateView, gateViews } from "./gate-view.ts";

type RunState = Verdict | "running" | "unfinished";

/** A run in one line. */
export interface RunLine
  extends Pick<Summary, "run" | "suite" | "created" | "cases" | "repeats" | "usage" | "answers"> {
  readonly state: RunState;
  readonly size: string;
  /** How many cases it asked, if it stopped early. */
  readonly asked?: number;
  /** Whether it took only some of the suite's cases. */
  readonly partial: boolean;
  /** The model that was asked for and its values in a matrix, or else the name that the suite gave its target. */
  readonly target?: string;
  /** Whether it scored the answers of another run. */
  readonly rescored: boolean;
  /** The id of the experiment that it is a variant of. */
  readonly experiment?: string;
  readonly headline?: NamedFigure;
}

export interface NamedFigure extends Figure {
  readonly name: string;
}

export interface RunPage extends RunLine, Pick<Summary, "latency" | "seconds" | "errors" | "otherErrors" | "notices"> {
  readonly verdict: string;
  readonly change?: ChangeView;
  readonly nextSteps: readonly NextStep[];
  readonly gates: readonly GateView[];
  /** Each with its index among a case's scores. */
  readonly metrics: readonly (NamedFigure & { readonly index: number })[];
  /** The names of those that are shown until all are asked for. */
  readonly lead: readonly string[];
  /** Those that get a column in the table of cases. */
  readonly columns: RunPage["metrics"];
  /** The figures of each category, for each column. */
  readonly categories: readonly { name: string; figures: Summary["metrics"] }[];
  readonly categoryCount: number;
  /** The figures of each turn of the conversations, for the key metrics that scored any. */
  readonly turns: RunPage["categories"];
  /** pass^k and pass@k. */
  readonly tries?: Table;
  /** What one repeat of a case is called. */
  readonly unit: string;
  readonly diagnoses: readonly { key: string; text: string; cases: number }[];
  readonly facts: readonly (readonly [label: string, text: string])[];
}

const most = { categories: 200, columns: 5 };

export function runLine(summary: Summary, plan: Plan, running: boolean): RunLine {
  const { run, suite, created, cases, repeats, usage, answers, headline, metrics, stopped } = summary;
  return {
    run,
    suite,
    created,
    cases,
    repeats,
    usage,
    answers,
    state: running ? "running" : stopped ? "unfinished" : verdictIn(summary),
    size: say.describeSize(summary),
    asked: summary.earlyStop && summary.asked,
    partial: summary.earlyStop !== undefined || Object.values(summary.selection).some(Boolean),
    target: describeTarget(summary, plan),
    rescored: summary.rescored !== undefined,
    experiment: plan.experiment?.id,
    headline: headline === null ? undefined : { ...(metrics[headline] as Figure), name: headline },
  };
}

/** A server may answer for every model under one name, so the name in its replies is only a fallback. */
function describeTarget({ models, target }: Summary, plan: Plan): string | undefined {
  const asked = plan.target.models;
  if (plan.variant) {
    const variant = variantName(plan.variant);
    const values = Object.values(plan.variant).map(valueName);
    return [variant, ...asked.filter((model) => !values.includes(model))].join(", ");
  }
  return (asked.length > 0 ? asked : (models.target ?? [])).join(", ") || (target === "target" ? undefined : target);
}

/** A summary in words and without its long lists, so that its size does not grow with the run's. */
export function runPage(summary: Summary, plan: Plan, running: boolean, nextSteps: readonly NextStep[]): RunPage {
  const { latency, seconds, errors, notices, answers } = summary;
  const names = Object.keys(summary.metrics);
  const metrics = shownMetrics(summary).map(([name, figure]) => ({ ...figure, name, index: names.indexOf(name) }));
  const key = keyMetrics(summary).slice(0, most.columns);
  const categories = Object.entries(summary.categories);
  const unit = say.unitOf(summary);
  const progress = `${grouped(answers.total - answers.pending)} of ${count(answers.total, unit)} done`;
  const byTurn = scoredTurns(summary);
  return {
    ...runLine(summary, plan, running),
    latency,
    seconds,
    errors: errors.map(({ row: _, ...group }) => group),
    otherErrors: summary.otherErrors,
    notices,
    verdict: running ? progress : say.verdictOf(summary),
    nextSteps,
    change: running ? undefined : changeView(summary),
    gates: gateViews(summary),
    metrics,
    lead: leadMetrics(summary),
    columns: metrics.filter(({ name }) => key.includes(name)),
    categories: categories.slice(0, most.categories).map(([name, figures]) => ({ name, figures: only(key, figures) })),
    turns: byTurn.turns.map(({ turn, metrics }) => ({ name: String(turn), figures: only(byTurn.metrics, metrics) })),
    tries: triesTable(summary),
    unit,
    categoryCount: categories.length,
    diagnoses: Object.entries(summary.diagnoses)
      .map(([key, cases]) => ({ key, text: diagnoses[key as Diagnosis], cases }))
      .sort((a, b) => b.cases - a.cases),
    // A metric's distribution is drawn as a histogram instead.
    facts: say.describeFacts(summary).filter(([label]) => !names.includes(label)),
  };
}

function only(names: readonly string[], figures: Summary["metrics"]): Summary["metrics"] {
  return Object.fromEntries(Object.entries(figures).filter(([metric]) => names.includes(metric)));
}
