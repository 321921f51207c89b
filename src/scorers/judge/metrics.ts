import { type Answer, isEmpty } from "../../core/answer.ts";
import type { Case } from "../../core/case.ts";
import { type Failed, failed, type Outcome, ok, skipped } from "../../core/outcome.ts";
import type { Metric, Score } from "../../core/scorer.ts";
import { type Grading, isCorrectness } from "./grading.ts";
import { type Combine, combineVotes, meanOf, spreadOf, type Vote } from "./panel.ts";

/** What one member said: a score for each criterion, or a single one where there are no criteria. */
export interface MemberVerdict {
  readonly member: string;
  readonly marks: Outcome<readonly Score[]>;
}

/** All that a judge's metrics are computed from. `marks` are the whole panel's. */
export interface PanelVerdict {
  readonly byMember: readonly MemberVerdict[];
  readonly marks: Outcome<readonly Score[]>;
  readonly answer: Answer;
}

/** A metric and how it follows from the verdicts. */
export interface JudgeMetric {
  readonly metric: Metric;
  /** Why a case does not get this metric. */
  skips?(testCase: Case): string | undefined;
  score(verdicts: PanelVerdict): Outcome<Score>;
}

export interface JudgeSettings {
  readonly name: string;
  readonly grading: Grading;
  readonly criteria: readonly string[];
  readonly members: readonly string[];
  readonly combine: Combine;
  readonly passAt: number | undefined;
}

export function panelVerdictOf(
  byMember: readonly MemberVerdict[],
  answer: Answer,
  { criteria, combine }: JudgeSettings,
): PanelVerdict {
  const [first] = byMember;
  if (first && byMember.length === 1) return { byMember, answer, marks: first.marks };
  const marks: Score[] = [];
  for (const votes of votesOf(byMember, criteria)) {
    const mark = combineVotes(votes, byMember.length, combine);
    if (mark.status === "error") return { byMember, answer, marks: withCauses(mark, byMember) };
    if (mark.status === "ok") marks.push(mark.value);
  }
  return { byMember, answer, marks: ok(marks) };
}

/** The verdicts with each failed member at the bottom of the scale, then at the top. Nothing where none failed. */
export function extremesOf({ byMember, answer }: PanelVerdict, rules: JudgeSettings): PanelVerdict[] {
  if (byMember.every(({ marks }) => marks.status === "ok")) return [];
  return rules.grading.scale.map((value) => {
    const marks = marksAt(value, rules);
    const filled = byMember.map((one) => (one.marks.status === "ok" ? one : { ...one, marks }));
    return panelVerdictOf(filled, answer, rules);
  });
}

/** One member's marks, were it to give `value` on every criterion. */
export function marksAt(
  value: number,
  { criteria, grading: { labels = {} } }: JudgeSettings,
  reason?: string,
): MemberVerdict["marks"] {
  const mark = { value, label: Object.keys(labels).find((key) => labels[key] === value), reason };
  return ok(criteria.length > 0 ? criteria.map(() => mark) : [mark]);
}

/** A metric's score, with what it could have been had the failed members answered. */
export function scoreOn(
  { score }: JudgeMetric,
  verdicts: PanelVerdict,
  extremes: readonly PanelVerdict[],
): Outcome<Score> {
  const given = score(verdicts);
  if (given.status !== "ok" || extremes.length === 0) return given;
  const all = [given, ...extremes.map(score)].flatMap((outcome) => (outcome.status === "ok" ? outcome.value : []));
  const values = all.map(({ value }) => value);
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  if (lowest === highest) return given;
  return ok({ ...given.value, doubt: { lowest, highest, pass: all.some(({ pass }) => pass !== given.value.pass) } });
}

export function judgeMetricsOf(rules: JudgeSettings): JudgeMetric[] {
  return [mainMetric(rules), ...criterionMetrics(rules), ...accuracyMetrics(rules), ...panelMetrics(rules)];
}

function mainMetric(rules: JudgeSettings): JudgeMetric {
  const { name, grading, criteria, passAt } = rules;
  const decides = passAt !== undefined || grading.kind === "pass";
  const passes = (total: Score, marks: readonly Score[]): boolean =>
    passAt === undefined ? marks.every(({ value }) => value > 0.5) : total.value >= passAt;
  return {
    metric: { ...(criteria.length > 0 ? meanMetric(name, rules) : markMetric(name, rules)), decides },
    score: ({ marks }) =>
      derive(marks, (given) => {
        const total = totalOf(given, criteria);
        return decides ? { ...total, pass: passes(total, given) } : total;
      }),
  };
}

function criterionMetrics(rules: JudgeSettings): JudgeMetric[] {
  return rules.criteria.map((key, index) => ({
    metric: markMetric(`${rules.name}.${key}`, rules),
    score: ({ marks }) => derive(marks, (given) => totalOf(given.slice(index, index + 1), [])),
  }));
}

function accuracyMetrics({ name, grading: { labels }, criteria }: JudgeSettings): JudgeMetric[] {
  if (!labels || !isCorrectness(labels) || criteria.length > 0) return [];
  // A panel's mean may fall between two labels, and then earns the lower.
  const earns = (label: string, score: Score): boolean =>
    score.label ? score.label === label || score.label === "correct" : score.value >= Number(labels[label]);
  const rate = (part: string, holds: (score: Score, answer: Answer) => boolean, neutral = false): JudgeMetric => ({
    metric: { name: `${name}.${part}`, scale: [0, 1], kind: "rate", neutral },
    score: ({ marks, answer }) => derive(marks, (given) => ({ value: Number(holds(totalOf(given, []), answer)) })),
  });
  return [
    rate("strict", (score) => earns("correct", score)),
    rate("lenient", (score) => earns("partial", score)),
    {
      ...rate("invented", (score, answer) => !earns("partial", score) && !isEmpty(answer), true),
      skips: (testCase) => (testCase.expect_refusal ? undefined : "the case has an answer"),
    },
  ];
}

function panelMetrics(rules: JudgeSettings): JudgeMetric[] {
  const { name, members, criteria, grading } = rules;
  if (members.length < 2) return [];
  const kind = grading.kind === "pass" && criteria.length === 0 ? "rate" : "score";
  const seats = members.map(
    (member, index): JudgeMetric => ({
      metric: { name: `${name}.${member}`, scale: grading.scale, kind, neutral: true },
      score: ({ byMember }) =>
        derive(byMember[index]?.marks ?? failed("not asked"), (given) => totalOf(given, criteria)),
    }),
  );
  const disagreement: JudgeMetric = {
    metric: { name: `${name}.disagreement`, scale: [0, 1], kind: "score", neutral: true },
    score({ byMember }) {
      const spreads = votesOf(byMember, criteria).map((votes) => ({ votes, value: spreadOf(votes, grading.scale) }));
      const { votes, value } = spreads.reduce((widest, next) => (next.value > widest.value ? next : widest));
      if (votes.length < 2) return skipped("fewer than two members answered");
      return ok({ value, reason: votes.map((vote) => `${vote.member}: ${vote.label ?? vote.value}`).join(", ") });
    },
  };
  return [...seats, disagreement];
}

function meanMetric(name: string, { grading }: JudgeSettings): Metric {
  return { name, scale: grading.scale, kind: "score" };
}

function markMetric(name: string, { grading, members, combine }: JudgeSettings): Metric {
  const labels = members.length === 1 || combine === "majority" ? grading.labels : undefined;
  return { name, scale: grading.scale, kind: grading.kind === "pass" ? "rate" : "score", labels };
}

/** The one mark of a judge without criteria, or else the mean of the criteria with each one's reason. */
function totalOf(marks: readonly Score[], criteria: readonly string[]): Score {
  if (marks[0] && criteria.length === 0) return marks[0];
  const lines = marks.map(({ value, label, reason }, index) =>
    [`${criteria[index]} (${label ?? value})`, reason].filter(Boolean).join(": "),
  );
  return { value: meanOf(marks), reason: lines.join("\n") };
}

/** For each criterion, the votes of the members that answered. */
function votesOf(byMember: readonly MemberVerdict[], criteria: readonly string[]): Vote[][] {
  return Array.from({ length: Math.max(1, criteria.length) }, (_, index) =>
    byMember.flatMap(({ member, marks }) => {
      const mark = marks.status === "ok" && marks.value[index];
      return mark ? [{ ...mark, member }] : [];
    }),
  );
}

function withCauses({ message }: Failed, byMember: readonly MemberVerdict[]): Failed {
  const causes = byMember.flatMap(({ member, marks }) =>
    marks.status === "error" ? `${member}: ${marks.message}` : [],
  );
  return failed([message, ...causes].join("\n"));
}

function derive(marks: Outcome<readonly Score[]>, score: (marks: readonly Score[]) => Score): Outcome<Score> {
  return marks.status === "ok" ? ok(score(marks.value)) : marks;
}
