import type { RunReader } from "../core/run.ts";
import { clip } from "../core/wording.ts";
import { summarise } from "../gates/summarise.ts";
import type { ChangedCase } from "../results/change.ts";
import { type Row, type RowState, rowStates, rowsOf } from "../results/rows.ts";
import type { Summary } from "../results/summary.ts";
import { describeCase, describeKnown } from "./change.ts";
import { describeFailure, describeTranscript, plainText, rooms } from "./failure.ts";
import * as say from "./phrases.ts";
import { inert } from "./screen.ts";

type JunitAttributes = Readonly<Record<string, string | number | null | undefined>>;

interface TestCounts extends JunitAttributes {
  readonly tests: number;
  readonly failures: number;
  readonly errors: number;
  readonly skipped: number;
}

/** XML 1.0 has no way to write most control characters or half a surrogate pair. */
function escapeXml(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return inert(text.replace(/\r\n?/g, "\n")).replace(
    /[&<>"\p{Cs}\ufffe\uffff]/gu,
    (found) => entities[found] ?? "\ufffd",
  );
}

export function tag(name: string, attributes: JunitAttributes): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined && value !== null);
  return `<${name}${pairs.map(([key, value]) => ` ${key}="${escapeXml(String(value)).replaceAll("\n", "&#10;")}"`).join("")}`;
}

export function testCase(attributes: JunitAttributes, result?: Element, message?: string, text = ""): string {
  const inner = result && `${tag(result, { message })}>${escapeXml(text)}</${result}>`;
  return `    ${tag("testcase", attributes)}${inner ? `>\n      ${inner}\n    </testcase>` : "/>"}\n`;
}

/** One test per case and repeat, then one per gate. */
export function* junit(run: RunReader): Generator<string> {
  const summary = summarise(run);
  const { suite, gates, seconds, created, earlyStop } = summary;
  const cases = caseCounts(run, summary);
  const having = (status: string): number => gates.filter((gate) => gate.status === status).length;
  const gated: TestCounts = {
    tests: gates.length,
    failures: having("failed"),
    errors: having("inconclusive"),
    skipped: 0,
  };
  const totals = {
    tests: cases.tests + gated.tests,
    failures: cases.failures + gated.failures,
    errors: cases.errors + gated.errors,
  };

  yield `<?xml version="1.0" encoding="UTF-8"?>\n${tag("testsuites", { name: suite, ...totals, time: seconds })}>\n`;
  yield `  ${tag("testsuite", { name: suite, ...cases, time: seconds, timestamp: created.slice(0, 19) })}>\n`;
  const properties = Object.entries({
    "unreviewed cases": summary.unreviewed,
    asked: earlyStop && `${say.describeAsked(summary)}: it stopped ${say.describeEarlyStop(earlyStop)}`,
  }).flatMap(([name, value]) => (value ? `${tag("property", { name, value })}/>` : []));
  if (properties.length > 0) yield `    <properties>${properties.join("")}</properties>\n`;
  const [elementOf, changes] = [elementsOf(summary), new Map(summary.change.cases.map((one) => [one.id, one]))];
  for (const row of rowsOf(run)) yield caseTest(row, elementOf(row), changes.get(row.id), run, summary);
  yield "  </testsuite>\n";
  if (gates.length > 0) {
    yield `  ${tag("testsuite", { name: `${suite} gates`, ...gated })}>\n`;
    for (const gate of gates) {
      const result = ({ passed: undefined, failed: "failure", inconclusive: "error" } as const)[gate.status];
      const message = `${gate.status} at ${say.gateValue(gate, summary)}`;
      yield testCase({ name: say.describeGate(gate), classname: `${suite}.gates` }, result, message, gate.reason);
    }
    yield "  </testsuite>\n";
  }
  yield "</testsuites>\n";
}

type Element = "failure" | "error" | "skipped";

/** What a row is to JUnit. Only what blocks is a failure or an error: any other is skipped, with what went wrong. */
function elementsOf({ change, repeats }: Summary): (row: RowState) => Element | undefined {
  const blocking = new Set(change.blocking);
  // A grade or recall may block in a row that has no pass rule to fail.
  const fallen = new Map(
    change.cases.flatMap(({ id, kind, metric, repeat }) =>
      kind === "regressed" || (metric && blocking.has(id)) ? [[id, Math.min(repeat, repeats)]] : [],
    ),
  );
  return ({ id, repeat, status, missing }) => {
    if (status === "pending") return "skipped";
    const isFailure = status === "failed" || fallen.get(id) === repeat;
    if (!isFailure && status !== "error" && !missing) return undefined;
    return !blocking.has(id) ? "skipped" : isFailure ? "failure" : "error";
  };
}

function caseTest(
  row: Row,
  element: Element | undefined,
  change: ChangedCase | undefined,
  run: RunReader,
  summary: Summary,
): string {
  const { suite, repeats } = summary;
  const { id, repeat, category, latency, file, line, status, diagnosis, turns } = row;
  const name = repeats > 1 ? `${id} (repeat ${repeat})` : id;
  const attributes = {
    name,
    classname: category === null ? suite : `${suite}.${category}`,
    // A conversation's latency is the mean of its turns.
    time: latency === null ? undefined : (latency * (turns?.length ?? 1)).toFixed(3),
    file,
    line,
  };
  if (element === undefined) return testCase(attributes);
  if (status === "pending") return testCase(attributes, element, "the run stopped before this case");
  if (status !== "failed" && status !== "error" && element !== "failure" && change?.kind !== "regressed") {
    return testCase(attributes, element, row.missing?.map((metric) => `${metric}: ${row.skipped[metric]}`).join("; "));
  }
  const earlier = change?.kind === "regressed" ? run.info.earlier?.find((one) => one.id === id) : undefined;
  const sections = [
    ...describeFailure({ ...row, change, earlier }, rooms.page),
    ...(turns ? [{ title: "Transcript", facts: [] }, ...describeTranscript(row, rooms.page)] : []),
  ];
  const text = plainText(sections, (value) => clip(value, turns ? 2000 : 10_000));
  const own: ChangedCase = { id, repeat, kind: "failing", ...change, diagnosis: diagnosis ?? undefined };
  const fault = status === "error" ? clip(Object.values(row.errors).join("; "), 300) : describeCase(own);
  if (element !== "skipped") return testCase(attributes, element, fault, text);
  return testCase(
    attributes,
    element,
    own.kind === "known" ? describeKnown(own, summary) : `does not block: ${fault}`,
    text,
  );
}

function caseCounts(run: RunReader, summary: Summary): TestCounts {
  const elementOf = elementsOf(summary);
  const counts = { failure: 0, error: 0, skipped: 0 };
  for (const state of rowStates(run)) {
    const element = elementOf(state);
    if (element) counts[element]++;
  }
  return { tests: summary.answers.total, failures: counts.failure, errors: counts.error, skipped: counts.skipped };
}
