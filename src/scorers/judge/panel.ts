import { failed, type Outcome, ok } from "../../core/outcome.ts";
import type { Score } from "../../core/scorer.ts";
import type { Scale } from "./grading.ts";

export type Combine = "mean" | "median" | "majority";

/** A member's score on one criterion. */
export interface Vote extends Score {
  readonly member: string;
}

/** Rounded past any real precision, so that three scores of 0.7 reach a `passAt` of 0.7. */
export function meanOf(scores: readonly Score[]): number {
  return Number((scores.reduce((sum, { value }) => sum + value, 0) / scores.length).toPrecision(14));
}

/** The score of a panel of `seats`, from the members that answered, who must be at least half of it. */
export function combineVotes(votes: readonly Vote[], seats: number, rule: Combine): Outcome<Score> {
  const absent = seats - votes.length;
  if (absent > votes.length) return failed(`only ${votes.length} of ${seats} members answered`);
  const lines = votes.map(({ member, label, value, reason }) =>
    [`${member} (${label ?? value})`, reason].filter(Boolean).join(": "),
  );
  const reason = [...(absent > 0 ? [`${votes.length} of ${seats} members answered.`] : []), ...lines].join("\n");
  if (rule === "mean") return ok({ value: meanOf(votes), reason });
  if (rule === "median") return ok({ value: meanOf(middleOf(votes)), reason });
  const leaders = mostVoted(votes);
  const [winner] = middleOf(leaders);
  // Breaking this tie would let the absence decide it.
  if (!winner || (leaders.length > 1 && absent > 0)) return failed("the members that answered are tied");
  return ok({ value: winner.value, label: winner.label, reason });
}

/** From the lowest vote to the highest, as a share of the scale. */
export function spreadOf(votes: readonly Score[], [min, max]: Scale): number {
  const values = votes.map(({ value }) => value);
  return (Math.max(...values) - Math.min(...values)) / (max - min);
}

/** The middle vote, or the two middle ones, lower first. */
function middleOf(votes: readonly Vote[]): Vote[] {
  const middle = (votes.length - 1) / 2;
  return votes.toSorted((a, b) => a.value - b.value).slice(Math.floor(middle), Math.ceil(middle) + 1);
}

/** One vote for each of the verdicts that were given most often. */
function mostVoted(votes: readonly Vote[]): Vote[] {
  const alike = (vote: Vote): Vote[] =>
    votes.filter(({ value, label }) => value === vote.value && label === vote.label);
  const most = Math.max(...votes.map((vote) => alike(vote).length));
  return votes.filter((vote) => alike(vote).length === most && alike(vote)[0] === vote);
}
