import type { Case } from "../core/case.ts";
import { nameKey } from "../core/names.ts";
import { knownFailureOf, writtenKnownFailure } from "../text/known-failure.ts";
import { slipsBetween } from "./near-miss.ts";
import { error, type Finding, warning } from "./rules.ts";

const otherNames = ["xfail", "expected_failure", "expect_failure", "known_issue", "known_fail", "known_bug"];

/** What keeps a `known_failure` from doing what it was written for. */
export function* knownFailureFaults(testCase: Case): Iterable<Finding> {
  if (writtenKnownFailure(testCase) instanceof Object) {
    const fix = 'write why it fails as text; in YAML, text that holds ": " or starts with "[" needs quotes';
    yield error('"known_failure" holds a list or an object where text is expected', fix);
  }
  if (writtenKnownFailure(testCase) === undefined) {
    for (const name of Object.keys(testCase.fields).filter(isSlip)) {
      yield warning(`has "${name}", which leaves no case out of the gates`, 'did you mean "known_failure"?');
    }
  }
  const turn = testCase.turns?.findIndex((one) => knownFailureOf(one) !== undefined) ?? -1;
  if (turn >= 0 && knownFailureOf(testCase) === undefined) {
    const fix = "gates count a conversation as one case: mark it beside its id, or in its first row";
    yield { ...error('"known_failure" cannot mark one turn', fix), turn };
  }
}

function isSlip(name: string): boolean {
  const key = nameKey(name);
  return otherNames.includes(key) || (key.startsWith("k") && slipsBetween(key, "known_failure") <= 2);
}
