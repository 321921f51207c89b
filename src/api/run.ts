import type { Summary } from "../analysis/summary.ts";
import { beginRun } from "./begin.ts";
import { conduct } from "./conduct.ts";
import type { RunOptions } from "./options.ts";
import { claimRun, continueRun, inherited } from "./resume.ts";
import { type SuiteSource, withSuite } from "./session.ts";

/**
 * Verifies a suite, asks its target, scores the answers and decides the gates. A failed gate or a stopped run is
 * told by the summary's `status`; only a wrong suite, case file or option throws, as `InvalidInput`, before any call.
 */
export async function run(suite: SuiteSource, options: RunOptions = {}): Promise<Summary> {
  if (options.resume) return resume(suite, options);
  return withSuite(suite, options, "all", async (session) => {
    const journal = await beginRun(session, options);
    try {
      return await conduct(journal, session, options, true);
    } finally {
      journal.close();
    }
  });
}

async function resume(suite: SuiteSource, given: RunOptions): Promise<Summary> {
  const journal = claimRun(suite, given);
  try {
    const { plan } = journal.info;
    const options = inherited(plan, given);
    return await withSuite(suite, options, plan.rescored ? "scorers" : "all", async (session) => {
      await continueRun(journal, session, options);
      return conduct(journal, session, options, false);
    });
  } finally {
    journal.close();
  }
}
