import { InvalidInput, type Problem } from "../core/errors.ts";
import { inspectSuite } from "../suite/verify.ts";
import { resolveGates } from "./gates.ts";
import type { SuiteOptions } from "./options.ts";
import { isError, type SuiteSource, withSuite } from "./session.ts";

/** What `verify` found. */
export interface Verification {
  readonly format: 1;
  readonly suite: string | null;
  /** True when no problem is an error. */
  readonly valid: boolean;
  readonly cases: number;
  /** How many cases each category has. */
  readonly categories: Readonly<Record<string, number>>;
  /** How many documents the corpus has, where the suite names one. */
  readonly documents?: number;
  /** How many cases are marked `reviewed: false`. */
  readonly unreviewed: number;
  readonly problems: readonly Problem[];
}

/** Checks a suite and its cases offline, and returns every problem rather than throwing. */
export async function verify(source: SuiteSource, options: SuiteOptions = {}): Promise<Verification> {
  try {
    return await withSuite(source, options, "check", async ({ suite }) => {
      const { revisions: _, ...found } = await inspectSuite(suite, { offline: true, onDownload: () => undefined });
      const problems = [...found.problems, ...(await resolveGates(suite, true)).problems];
      return { format: 1, suite: suite.name, valid: !problems.some(isError), ...found, problems };
    });
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return { format: 1, suite: null, valid: false, cases: 0, categories: {}, unreviewed: 0, problems: error.problems };
  }
}
