import type { Embedded } from "../src/report/html.ts";
import { type CaseTexts, caseList, neighboursOf, searchable, searchFor } from "../src/report/pages/case-list.ts";
import type { CasePage } from "../src/report/pages/case-page.ts";
import { joined } from "../src/report/pages/segments.ts";
import type { CaseLine } from "../src/results/case-lines.ts";
import { type CaseQuery, type CaseSelection, selectCases } from "../src/results/case-query.ts";
import type { Views } from "../src/viewer/views.ts";

const json = document.getElementById("embedded")?.textContent;

/** The run that this document carries, when it is an HTML report. */
export const embedded = json ? (JSON.parse(json) as Embedded) : undefined;

/** The viewer's views, served from an HTML report's own data. */
export function embeddedViews({ run, metrics, cases }: Embedded): Partial<Views> {
  const pages = new Map(cases.map(({ page }) => [page.id, page]));

  function pageOf(id: string): CasePage {
    const page = pages.get(id);
    if (page === undefined) throw new Error(`this report has no case "${id}"`);
    return page;
  }

  function textsOf({ id }: CaseLine): CaseTexts {
    const { question, attempts } = pageOf(id);
    return {
      question,
      answers: attempts.flatMap(({ answer, reasked }) => (answer && !reasked ? [joined(answer)] : [])),
    };
  }

  function select({ search, ...query }: CaseQuery): CaseSelection {
    const holds = searchFor(search ?? "");
    const lines = cases.map(({ line }) => line).filter((line) => !search || holds(searchable(line.id, textsOf(line))));
    return selectCases({ metrics, lines: lines.sort((a, b) => a.position - b.position) }, query);
  }

  return {
    run: () => run,
    cases: ({ page, ...query }) => caseList(select(query), page, (lines) => lines.map(textsOf)),
    neighbours: ({ id = "", ...query }) => neighboursOf(select(query), id),
    case: ({ id = "" }) => pageOf(id),
  };
}
