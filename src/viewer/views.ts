import type { Calibration } from "../analysis/calibrate/calibration.ts";
import { type CaseQuery, type CaseSelection, selectCases } from "../analysis/case-query.ts";
import { type CaseList, caseList, type Neighbours, neighboursOf } from "../report/pages/case-list.ts";
import { type CasePage, casePage } from "../report/pages/case-page.ts";
import { type RunPage, runPage } from "../report/pages/run-page.ts";
import { type ComparePage, type CompareQuery, Comparer } from "./compare.ts";
import type { Batch, Labelling, LabelQuery } from "./labelling.ts";
import { type Found, textsOf } from "./search.ts";
import type { OpenRun, RunsPage, Shelf } from "./shelf.ts";

interface OfRun {
  readonly run?: string;
}

type Eventually<T> = T | Promise<T>;

/** What the pages may ask for. Each parameter comes from an address, so it is text, and may be absent. */
export interface Views {
  runs(asked: object): Eventually<RunsPage>;
  run(asked: OfRun): Eventually<RunPage>;
  cases(asked: OfRun & CaseQuery & { page?: string }): Eventually<CaseList>;
  neighbours(asked: OfRun & CaseQuery & { id?: string }): Eventually<Neighbours>;
  case(asked: OfRun & { id?: string }): Eventually<CasePage>;
  compare(asked: CompareQuery & { a?: string; b?: string }): Eventually<ComparePage>;
  batch(asked: OfRun & LabelQuery): Eventually<Batch>;
  agreement(asked: OfRun & { metric?: string }): Eventually<Calibration>;
}

export function viewsOf(shelf: Shelf, labelling: Labelling): Views {
  const comparer = new Comparer(shelf);

  function select(run: OpenRun, query: CaseQuery): CaseSelection & Found {
    const digest = shelf.digest(run);
    if (!run.running) digest.search.readAhead(run.file.file);
    const { lines, searched }: Found = query.search ? digest.search.find(run.file, query.search) : digest;
    return { ...selectCases({ metrics: digest.metrics, lines }, query), searched };
  }

  return {
    runs: () => shelf.runs(),
    run: ({ run }) => shelf.with(run, (open) => runPage(shelf.summary(open), open.running)),
    cases: ({ run, page, ...query }) =>
      shelf.with(run, (open) => {
        const selection = select(open, query);
        return { ...caseList(selection, page, (lines) => textsOf(open.file, lines)), searched: selection.searched };
      }),
    neighbours: ({ run, id = "", ...query }) => shelf.with(run, (open) => neighboursOf(select(open, query), id)),
    case: ({ run, id = "" }) => shelf.with(run, (open) => casePage(open.file, shelf.entry(open, id))),
    compare: ({ a, b, ...query }) =>
      shelf.with(a, (one) => shelf.with(b, (other) => comparer.page([one, other], query))),
    batch: ({ run, ...query }) => shelf.with(run, (open) => labelling.batch(open, query)),
    agreement: ({ run, metric }) => shelf.with(run, (open) => labelling.agreement(open, metric)),
  };
}
