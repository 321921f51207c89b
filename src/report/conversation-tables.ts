import { triesOf } from "../core/gate.ts";
import { grouped } from "../core/wording.ts";
import type { PassK } from "../results/pass-k.ts";
import { applied, type Summary } from "../results/summary.ts";
import { groupTable, keyMetrics, type Table } from "./metric-tables.ts";
import { number, showsAllTries, triesInterval } from "./phrases.ts";

type TurnFigures = NonNullable<Summary["turns"]>[number];

/** The key metrics that scored any turn, and the turns that have any of them. One turn alone is no breakdown. */
export function scoredTurns(summary: Summary): { metrics: string[]; turns: readonly TurnFigures[] } {
  const all = summary.turns ?? [];
  const scores = ({ metrics }: TurnFigures, name: string): boolean => (metrics[name]?.scored ?? 0) > 0;
  const metrics = keyMetrics(summary).filter((name) => name !== "refused" && all.some((turn) => scores(turn, name)));
  const turns = all.filter((turn) => metrics.some((name) => applied(turn.metrics[name])));
  return { metrics, turns: all.length > 1 ? turns : [] };
}

/** Of more turns than fit, the first half are the earliest, and the others those that did worst. */
export function turnTable(
  summary: Summary,
  mostTurns: number,
  mostMetrics = Infinity,
): (Table & { note?: string }) | undefined {
  const { metrics, turns } = scoredTurns(summary);
  const [first = ""] = metrics;
  const meanOf = (turn: TurnFigures): number => turn.metrics[first]?.mean ?? Number.MAX_VALUE;
  const early = Math.ceil(mostTurns / 2);
  const worst = turns.slice(early).sort((a, b) => meanOf(a) - meanOf(b));
  const shown = [...turns.slice(0, early), ...worst.slice(0, mostTurns - early)].sort((a, b) => a.turn - b.turn);
  const table = groupTable(
    "Turn",
    metrics.slice(0, mostMetrics),
    shown.map((turn) => [String(turn.turn), turn.metrics]),
  );
  const note = `Of ${turns.length} turns, the first ${early} and the ${mostTurns - early} lowest on ${first}.`;
  return table && { ...table, note: shown.length < turns.length ? note : undefined };
}

/** The first few numbers of tries, the last, and any that a gate names. */
export function triesTable(summary: Summary, most = Infinity): Table | undefined {
  if (!showsAllTries(summary)) return undefined;
  const gated = summary.gates.map(({ metric }) => triesOf(metric)?.k);
  const shown = (summary.passK ?? []).filter(({ k }) => k <= most || k === summary.repeats || gated.includes(k));
  const cells = (figure: PassK, kind: "all" | "any"): string[] => [number(figure[kind]), triesInterval(figure, kind)];
  return {
    head: ["Tries (k)", "pass^k", "95% interval", "pass@k", "95% interval", "Cases"],
    rows: shown.map((figure) => [
      grouped(figure.k),
      ...cells(figure, "all"),
      ...cells(figure, "any"),
      grouped(figure.cases),
    ]),
  };
}

export const triesNote = "pass^k is the chance that a case passes all of k tries; pass@k, at least one.";
