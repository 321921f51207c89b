import { count, some } from "../../core/wording.ts";
import { duration, number } from "../../report/phrases.ts";
import type { Leaderboard, LeaderboardEntry } from "./leaderboard.ts";
import { describeStatus, nounOf, thousandAnswers } from "./leaderboard-phrases.ts";
import { describeSizeOf } from "./phrases.ts";

type Entries = readonly LeaderboardEntry[];

/** Which to ship, then what qualifies it. */
export function leaderboardVerdict(board: Leaderboard): string[] {
  const { leaderboard, headline, notComparable, recommendation } = board;
  if (notComparable) return [`Not comparable, so not ranked: ${notComparable.reason}.`, notComparable.fix];
  const noun = nounOf(board);
  const [leaders, [waiting]] = [entriesOf(board, recommendation.leaders), entriesOf(board, recommendation.undecided)];
  const [top, first] = [leaderboard[0] as LeaderboardEntry, leaders[0]];
  if (top.rank === null) return [`Nothing to ship yet: no ${noun} has a score on ${headline}.`];
  const outdone =
    top.status !== "passed" && top !== waiting && `${top.label} comes first, but ${describeOutcome(top)}.`;
  if (first === undefined) {
    const isAnyPassed = leaderboard.some(({ status }) => status === "passed");
    const why = isAnyPassed ? `has both passed and more than the worst score on ${headline}` : "passed";
    return [`Nothing to ship: no ${noun} ${why}.`, ...(outdone ? [outdone] : [])];
  }
  const isTie = leaders.length > 1;
  const standing = describeStanding(board, leaders);
  const open = leaderboard.filter(
    ({ run, status }) => status === "inconclusive" && first.notSeparableFrom.includes(run),
  );
  return [
    ...(waiting
      ? [
          `No choice yet: ${waiting.label} ranks higher than any ${noun} that passed, but ${describeOutcome(waiting)}.`,
          isTie ? `Of those that passed, ${standing}.` : `Failing that, ${first.label}: ${standing}.`,
        ]
      : [isTie ? `No clear winner: ${standing}.` : `Ship ${first.label}: ${standing}.`]),
    ...(isTie ? [...describeSavings(board, leaders), describeWhatWouldTell(board, leaders)] : []),
    outdone,
    !waiting && open.length > 0 && `Left out as inconclusive, though not shown to be worse: ${namesOf(open)}.`,
    first.gates.length === 0 && "No gate is set, so nothing says that the best is good enough.",
  ].filter((sentence) => sentence !== false);
}

function entriesOf({ leaderboard }: Leaderboard, ids: readonly string[]): Entries {
  return leaderboard.filter(({ run }) => ids.includes(run));
}

function namesOf(entries: Entries): string {
  const labels = entries.map(({ label }) => label);
  if (labels.length > 3) return some(labels, labels.length, 2);
  return [labels.slice(0, -1).join(", "), labels.at(-1)].filter(Boolean).join(" and ");
}

function describeOutcome(entry: LeaderboardEntry): string {
  return `it ${entry.status === "failed" ? "failed" : "is inconclusive"}: ${describeStatus(entry)}`;
}

function describeStanding(board: Leaderboard, leaders: Entries): string {
  const { leaderboard, headline, cases } = board;
  const isSampled = leaderboard.some(({ asked }) => asked !== undefined);
  const basis = `on ${headline}, over ${isSampled ? "the cases asked" : count(cases, "case")}`;
  if (leaders.length > 1) return `${namesOf(leaders)} cannot be told apart ${basis}`;
  const [first, passed] = [leaders[0], leaderboard.filter(({ status }) => status === "passed")];
  if (leaderboard.length > 1 && first?.ranks?.[1] === 1 && first.notSeparableFrom.length === 0)
    return `it is ahead of every other ${nounOf(board)} ${basis}`;
  if (passed.length === 1) return `it is the only ${nounOf(board)} that passed`;
  const others = `every other ${nounOf(board)}${passed.length < leaderboard.length ? " that passed" : ""}`;
  return passed.some(({ run }) => first?.notSeparableFrom.includes(run))
    ? `${others} is behind some other, or has the worst score, ${basis}`
    : `it is ahead of ${others} ${basis}`;
}

const expenses = {
  costPerAnswer: { noun: "cost", better: "cheaper", best: "cheapest" },
  latency: { noun: "latency", better: "faster", best: "fastest" },
} as const;

type Expense = keyof typeof expenses;

/** A tie is no proof of equality, so the cheap or the fast choice comes with what it may cost in score. */
function describeSavings(board: Leaderboard, leaders: Entries): string[] {
  const { recommendation, scale } = board;
  const [cheapest, fastest] = [entriesOf(board, recommendation.cheapest), entriesOf(board, recommendation.fastest)];
  const lacking = (key: Expense): Entries => leaders.filter((entry) => entry[key] === null);

  function describe(least: Entries, key: Expense, isNamed: boolean): string {
    const { noun, best } = expenses[key];
    const amount = Math.min(...least.map((entry) => entry[key] as number));
    const figure = key === "latency" ? duration(amount) : `${thousandAnswers(amount)} for 1,000 answers`;
    const subject = isNamed ? `${namesOf(least)} ${least.length > 1 ? "are" : "is"} ` : "";
    const scope = lacking(key).length > 0 ? ` of those with a known ${noun}` : "";
    return `${subject}${best}${scope} (${least.length > 1 ? "from " : ""}${figure})`;
  }

  const isOne = cheapest.length > 0 && String(recommendation.cheapest) === String(recommendation.fastest);
  const undecided = (["costPerAnswer", "latency"] as const).filter(
    (key) => (key === "latency" ? fastest : cheapest).length === 0,
  );
  const level = undecided.filter((key) => lacking(key).length === 0).map((key) => expenses[key].better);
  const findings = [
    cheapest.length > 0 && describe(cheapest, "costPerAnswer", true),
    fastest.length > 0 && describe(fastest, "latency", !isOne),
    level.length > 0 && `none is detectably ${level.join(" or ")}`,
  ].filter((finding) => finding !== false);
  const unknowns = undecided.flatMap((key) => {
    const [{ noun }, unknown] = [expenses[key], lacking(key)];
    if (unknown.length === 0) return [];
    return unknown.length === leaders.length
      ? `Their ${noun} is unknown.`
      : `The ${noun} of ${namesOf(unknown)} is unknown.`;
  });
  const risks = [...new Set([cheapest[0], fastest[0]])].flatMap((entry) => {
    const shortfall = entry && recommendation.shortfalls[entry.run];
    if (entry === undefined || shortfall === undefined) return [];
    return `${entry.label} scores ${number(entry.mean, scale)}, and may be worse than the first by up to ${number(shortfall, scale)}.`;
  });
  const found = findings.length > 0 ? [`Of these, ${findings.join(isOne ? " and " : "; ")}.`] : [];
  return [...found, ...unknowns, ...risks];
}

function describeWhatWouldTell(
  { recommendation: { needed }, cases, scale, experiment }: Leaderboard,
  leaders: Entries,
): string | false {
  const [first, second] = leaders as readonly [LeaderboardEntry, LeaderboardEntry];
  if (needed) {
    const more = count(Number(Math.max(1, needed.cases - cases).toPrecision(2)), "more case");
    return `About ${more} would tell the ${leaders.length > 2 ? "first " : ""}two apart, if they differ by ${describeSizeOf(needed.difference, scale)}.`;
  }
  // `compare` has a `--resume` of its own, so the command is named.
  const resume = `\`bareme run SUITE --resume ${experiment?.id ?? "RUN"}\``;
  if (first.errors + second.errors > 0) return `Errors hide the difference: ${resume} asks those cases again.`;
  if (first.unfinished + second.unfinished > 0) return `Unfinished cases hide the difference: ${resume} asks them.`;
  return (first.asked ?? second.asked) !== undefined && `${resume}, without \`--until-decided\`, asks the other cases.`;
}
