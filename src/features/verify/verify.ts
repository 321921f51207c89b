import { InvalidInput } from "../../core/errors.ts";
import type { SuiteOptions } from "../../engine/options.ts";
import { resolveGates } from "../../engine/resolve-gates.ts";
import { isError, type Session, type SuiteSource, withMatrix } from "../../engine/session.ts";
import { forEachVariant, type WithModels, withModels } from "../../engine/variants.ts";
import { holeRemedy, MarkedCases } from "../../gates/marked-cases.ts";
import { type InspectOptions, inspectSuite } from "../../suite/verify.ts";
import type { Verification } from "./verification.ts";

/** Checks a suite and its cases offline, and returns every problem rather than throwing. */
export async function verify(source: SuiteSource, options: WithModels<SuiteOptions> = {}): Promise<Verification> {
  try {
    return await withMatrix(source, withModels(options), "check", async (matrix) => {
      const { results, problems } = await forEachVariant(matrix, check, (result) => result.problems);
      const [first] = results;
      if (first === undefined) throw new InvalidInput(problems);
      const { suite, ...found } = first;
      const valid = !problems.some(isError);
      const variants = matrix.variants[0]?.named && matrix.variants.length;
      const status = valid ? "passed" : "invalid";
      return {
        format: 1,
        suite,
        status,
        valid,
        ...found,
        ...(variants && { variants }),
        problems: matrix.secrets.hide(problems),
      };
    });
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return {
      format: 1,
      suite: null,
      status: "invalid",
      valid: false,
      cases: 0,
      categories: {},
      unreviewed: 0,
      problems: error.problems,
    };
  }
}

async function check({
  suite,
  inspect = inspectSuite,
}: Session): Promise<Omit<Verification, "format" | "status" | "valid">> {
  const marked = new MarkedCases(suite.gates);
  const options: InspectOptions = { offline: true, onCase: (one) => marked.add(one), onDownload: () => undefined };
  const { revisions: _, ...found } = await inspect(suite, options);
  const { ids, hole } = marked;
  const problems = [...found.problems, ...(await resolveGates(suite, true)).problems];
  if (hole) problems.push({ severity: "warning", message: hole, fix: holeRemedy });
  return { suite: suite.name, ...found, ...(ids.length > 0 && { knownFailures: ids.length }), problems };
}
