import type { Entry, RunReader } from "../core/run.ts";
import { count, grouped } from "../core/wording.ts";
import { summarise } from "../gates/summarise.ts";
import type { CaseLine } from "../results/case-lines.ts";
import { type CaseGroups, selectCases } from "../results/case-query.ts";
import { nextSteps } from "./next-step.ts";
import { caseGroups } from "./pages/case-groups.ts";
import { type CasePage, casePage } from "./pages/case-page.ts";
import { pageDocument } from "./pages/document.ts";
import { type RunPage, runPage } from "./pages/run-page.ts";

/** All that the file's pages show. */
export interface Embedded {
  readonly run: RunPage;
  readonly metrics: readonly string[];
  readonly groups: CaseGroups;
  readonly cases: readonly { readonly line: CaseLine; readonly page: CasePage }[];
}

/** A browser reads the whole file before it shows anything. */
const mostBytes = 50e6;

/** A run's pages as one file. Past `room`, the figures still cover every case, and the failures are kept first. */
export function* html(run: RunReader, notify: (message: string) => void, room = mostBytes): Generator<string> {
  const lines: CaseLine[] = [];
  const summary = summarise(run, (line) => lines.push(line));
  const metrics = Object.keys(summary.metrics);
  const { opening, closing } = pageDocument("'none'");
  yield `${opening}<script type="application/json" id="embedded">`;
  const page = runPage(summary, run.info.plan, false, nextSteps(run, summary));
  yield `{"run":${scriptSafeJson(page)},"metrics":${scriptSafeJson(metrics)},`;
  yield `"groups":${scriptSafeJson(caseGroups(run, summary))},"cases":[`;
  let kept = 0;
  for (const line of selectCases({ metrics, lines }, { sort: "status" }).lines) {
    const json = scriptSafeJson({ line, page: casePage(run, run.entry(line.position) as Entry) });
    room -= Buffer.byteLength(json);
    if (room < 0) break;
    yield `${kept++ === 0 ? "" : ","}\n${json}`;
  }
  yield `]}</script>\n${closing}`;
  if (kept === lines.length) return;
  notify(
    `the HTML report's figures cover all ${count(lines.length, "case")}, but it has room for only ${grouped(kept)} in full, ` +
      `failures first; \`bareme view ${summary.run}\` shows them all`,
  );
}

/** JSON that cannot end its element, or open a comment in it. */
export function scriptSafeJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}
