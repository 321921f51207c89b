import type { ComparedPage } from "../src/features/compare/html.ts";
import type { Embedded } from "../src/report/html.ts";
import { type CaseTexts, caseList, neighboursOf, searchable, searchFor } from "../src/report/pages/case-list.ts";
import type { CasePage } from "../src/report/pages/case-page.ts";
import { joined } from "../src/report/pages/segments.ts";
import type { TurnView } from "../src/report/pages/turn-view.ts";
import type { CaseLine } from "../src/results/case-lines.ts";
import { type CaseQuery, type CaseSelection, selectCases } from "../src/results/case-query.ts";
import type { Views } from "../src/viewer/views.ts";

function carried<T>(id: string): T | undefined {
  const json = document.getElementById(id)?.textContent;
  return json ? JSON.parse(json) : undefined;
}

/** The run that this document carries, when it is an HTML report. */
export const embedded = carried<Embedded>("embedded");

/** What it carries when it is the report of an experiment or of a comparison. */
export const compared = carried<ComparedPage>("compared");

export const isReport = Boolean(embedded ?? compared);

/** The viewer's views, served from an HTML report's own data. */
export function embeddedViews({ run, metrics, groups, cases }: Embedded): Partial<Views> {
  const pages = new Map(cases.map(({ page }) => [page.id, page]));

  function pageOf(id: string): CasePage {
    const page = pages.get(id);
    if (page === undefined) throw new Error(`this report has no case "${id}"`);
    return page;
  }

  function textsOf({ id, shown }: CaseLine): CaseTexts {
    const { question, goal = "", persona = "", history = [], attempts } = pageOf(id);
    const asked = attempts.filter(({ reasked }) => !reasked);
    const listed = asked.find(({ repeat }) => repeat === shown?.repeat) ?? asked[0];
    const turns = listed?.conversation?.turns;
    const failing = shown?.failing ? turns?.[shown.failing - 1] : undefined;
    const { answer } = failing ?? turns?.at(-1) ?? listed ?? {};
    const said = [
      ...history,
      ...asked.flatMap((attempt): readonly TurnView[] => attempt.conversation?.turns ?? [attempt]),
    ];
    return {
      question: failing?.question ?? question,
      answer: answer && joined(answer),
      others: [goal, persona, ...said.flatMap(wordsOf)],
    };
  }

  function select({ search, ...query }: CaseQuery): CaseSelection {
    const holds = searchFor(search ?? "");
    const lines = cases.map(({ line }) => line).filter((line) => !search || holds(searchable(line.id, textsOf(line))));
    return selectCases({ metrics, lines: lines.sort((a, b) => a.position - b.position), groups: () => groups }, query);
  }

  return {
    latest: () => ({ id: run.run }),
    run: () => run,
    cases: ({ page, ...query }) => caseList(select(query), page, (lines) => lines.map(textsOf)),
    neighbours: ({ id = "", ...query }) => neighboursOf(select(query), id),
    case: ({ id = "" }) => pageOf(id),
  };
}

function wordsOf({ question = "", answer = [], calls }: TurnView): string[] {
  const called = calls.flatMap(({ name, arguments: given, result = "", error = "" }) => [name, given, result, error]);
  return [question, joined(answer), ...called];
}
