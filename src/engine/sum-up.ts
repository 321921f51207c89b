import { type CaseLine, caseSummariser } from "../results/case-lines.ts";
import type { Summariser, Summary } from "../results/summary.ts";
import { DigestWriter } from "../store/digest.ts";
import type { RunJournal } from "../store/run-journal.ts";

export type Summing = Pick<Summariser, "advance" | "finish">;

/** Summarises a run, and keeps the result in its file for later readers. */
export function summing(run: RunJournal): Summing {
  const { parts } = run.info;
  const digest = new DigestWriter<Summary, CaseLine>(run);
  const summariser = caseSummariser(run, (line) => digest.add(line));
  return {
    advance: () => summariser.advance(),
    finish() {
      // A late answer brought a new metric, such as `recall.vector`, which the earlier cases must count as skipped.
      if (run.info.parts !== parts) return summing(run).finish();
      const summary = summariser.finish();
      digest.end(summary);
      return summary;
    },
  };
}
