import type { Summary } from "../analysis/summary.ts";
import { InvalidInput } from "../core/errors.ts";
import type { RunReader, Selection } from "../core/run.ts";
import type { RunJournal } from "../store/run-journal.ts";
import type { Suite } from "../suite/load.ts";
import { beginRun } from "./begin.ts";
import { conduct } from "./conduct.ts";
import type { ResolvedGates } from "./gates.ts";
import type { RunOptions } from "./options.ts";
import { claimRun, continueRun, inherited } from "./resume.ts";
import { type SuiteSource, withSuite } from "./session.ts";
import type { Crew } from "./worker.ts";

/**
 * Verifies a suite, asks its target, scores the answers and decides the gates. A failed gate or a stopped run is
 * told by the summary's `status`; only a wrong suite, case file or option throws, as `InvalidInput`, before any call.
 */
export function run(suite: SuiteSource, options: RunOptions = {}): Promise<Summary> {
  return runWith(suite, options, { after: async (summary) => summary });
}

/** What an operation adds to a plain run. */
export interface Purpose<Result> {
  /** The gates to decide in place of the suite's. It may refuse the suite, before anything is stored or called. */
  gates?(suite: Suite, selection: Selection): Promise<ResolvedGates>;
  after(summary: Summary, run: RunReader, suite: Suite): Promise<Result>;
}

export async function runWith<Result>(
  source: SuiteSource,
  given: RunOptions,
  purpose: Purpose<Result>,
): Promise<Result> {
  const resumed = given.resume ? claimRun(source, given) : undefined;
  let journal: RunJournal | undefined = resumed;
  let wasInvalid = false;
  let crew: Crew | undefined;
  try {
    const options = resumed ? inherited(resumed.info.plan, given) : given;
    // Workers make the calls, so their coordinator needs no key.
    const use = resumed?.info.plan.rescored ? "score" : options.queue === undefined ? "run" : "plan";
    return await withSuite(source, options, use, async (loaded) => {
      const session = { ...loaded, gates: purpose.gates?.bind(purpose, loaded.suite, options) };
      if (options.queue !== undefined)
        crew = await (await import("./worker.ts")).coordinate(session, options.queue, options);
      if (resumed) await continueRun(resumed, session, options);
      journal = resumed ?? (await beginRun(session, options));
      const summary = await conduct(
        journal,
        session,
        { ...options, ...crew?.options },
        { isNew: !resumed, performer: crew?.performer(journal) },
      );
      return purpose.after(summary, journal, session.suite);
    });
  } catch (error) {
    // A target may be found wrong only when it is first loaded, and that must not leave an empty run as the latest.
    wasInvalid = error instanceof InvalidInput && !resumed;
    throw error;
  } finally {
    await crew?.close();
    if (wasInvalid) journal?.abandon();
    else journal?.close();
  }
}
