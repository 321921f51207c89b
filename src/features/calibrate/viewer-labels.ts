import { existsSync } from "node:fs";
import { format, parse } from "node:path";
import type { RunReader } from "../../core/run.ts";
import { Attempts } from "../../results/attempts.ts";
import { judgedParts } from "./judged-parts.ts";
import { type Label, type LabelSet, readLabels } from "./labels.ts";
import type { SampledAnswer } from "./sample.ts";

/** Beside the run. A row does not name its metric, so each metric has a file. */
export function labelsFileOf(runFile: string, metric: string): string {
  const { dir, name } = parse(runFile);
  return format({ dir, name: `${name}.${metric.replace(/[^\p{L}\p{N}._-]/gu, "_")}.labels`, ext: ".jsonl" });
}

export async function labelsIn(file: string): Promise<LabelSet> {
  return existsSync(file) ? readLabels(file, () => undefined) : { labels: [], blank: 0 };
}

export type Subject = Omit<Label, "score">;

/** Whether a label is on this answer. One that was written for an earlier answer to the case is not. */
export function isLabelOn(label: Subject, { id, repeat = 1, turn, answer_hash }: Subject): boolean {
  if (label.id !== id || (label.repeat ?? 1) !== repeat) return false;
  if (!label.answer_hash || !answer_hash) return label.turn === turn;
  return label.answer_hash.toLowerCase() === answer_hash.toLowerCase();
}

/**
 * A resume can give a case more answers to draw from. A case that has a label keeps the labelled answer, which was itself
 * drawn at random, whatever its grade.
 */
export function keepLabelled(
  run: RunReader,
  metric: string,
  draws: readonly SampledAnswer[],
  labels: readonly Label[],
): SampledAnswer[] {
  const reader = new Attempts(run.info);
  return draws.map((drawn) => {
    const own = labels.filter(({ id }) => id === drawn.id);
    const entry = own.length > 0 && run.entry(drawn.position);
    if (!entry) return drawn;
    const labelled = reader.of(entry).flatMap((attempt) =>
      judgedParts(attempt, metric).flatMap(({ turn, hash }) => {
        const answer = { ...drawn, repeat: attempt.repeat, turn };
        return own.some((label) => isLabelOn(label, { ...answer, answer_hash: hash })) ? [answer] : [];
      }),
    );
    return labelled.find(({ repeat, turn }) => repeat === drawn.repeat && turn === drawn.turn) ?? labelled[0] ?? drawn;
  });
}
