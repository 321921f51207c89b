import { nextSteps } from "../report/next-step.ts";
import { type CaseList, caseList, type Neighbours, neighboursOf } from "../report/pages/case-list.ts";
import { type CasePage, casePage } from "../report/pages/case-page.ts";
import { type RunPage, runPage } from "../report/pages/run-page.ts";
import { type CaseQuery, type CaseSelection, selectCases } from "../results/case-query.ts";
import { ComparePages, type CompareQuery } from "./compare.ts";
import { type TranscribedPage, withTranscripts } from "./compared-transcripts.ts";
import { type ExperimentPage, ExperimentPages, type ExperimentQuery } from "./experiment.ts";
import type { AgreementPage, AgreementQuery, LabelBatch, Labelling, LabelQuery } from "./labelling.ts";
import type { Latest, OpenRun, RunCatalog, RunsPage } from "./run-catalog.ts";
import { type SearchResult, textsOf } from "./search.ts";

interface RunParam {
  readonly run?: string;
}

type MaybePromise<T> = T | Promise<T>;

/** What the pages may ask for. Each parameter comes from an address, so it is text, and may be absent. */
export interface Views {
  runs(params: object): MaybePromise<RunsPage>;
  latest(params: { wants?: string }): MaybePromise<Latest>;
  run(params: RunParam): MaybePromise<RunPage>;
  cases(params: RunParam & CaseQuery & { page?: string }): MaybePromise<CaseList>;
  neighbours(params: RunParam & CaseQuery & { id?: string }): MaybePromise<Neighbours>;
  case(params: RunParam & { id?: string }): MaybePromise<CasePage>;
  compare(params: CompareQuery & { a?: string; b?: string }): MaybePromise<TranscribedPage>;
  experiment(params: ExperimentQuery): MaybePromise<ExperimentPage>;
  batch(params: RunParam & LabelQuery): MaybePromise<LabelBatch>;
  agreement(params: RunParam & AgreementQuery): MaybePromise<AgreementPage>;
}

export function viewsOf(catalog: RunCatalog, labelling: Labelling): Views {
  const comparisons = new ComparePages(catalog);
  const experiments = new ExperimentPages(catalog);

  function select(run: OpenRun, query: CaseQuery): CaseSelection & SearchResult {
    const digest = catalog.digest(run);
    if (!run.running) digest.search.readAhead(run.file.file);
    const { lines, searched }: SearchResult = query.search ? digest.search.find(run.file, query.search) : digest;
    return { ...selectCases({ metrics: digest.metrics, lines, groups: () => catalog.groups(run) }, query), searched };
  }

  return {
    runs: () => catalog.runs(),
    latest: ({ wants }) => catalog.latest(wants),
    run: ({ run }) =>
      catalog.with(run, (open) => {
        const summary = catalog.summary(open);
        return runPage(summary, open.file.info.plan, open.running, open.running ? [] : nextSteps(open.file, summary));
      }),
    cases: ({ run, page, ...query }) =>
      catalog.with(run, (open) => {
        const selection = select(open, query);
        return { ...caseList(selection, page, (lines) => textsOf(open.file, lines)), searched: selection.searched };
      }),
    neighbours: ({ run, id = "", ...query }) => catalog.with(run, (open) => neighboursOf(select(open, query), id)),
    case: ({ run, id = "" }) => catalog.with(run, (open) => casePage(open.file, catalog.entry(open, id))),
    compare: ({ a, b, ...query }) =>
      catalog.with(a, (one) =>
        catalog.with(b, (other) => withTranscripts(comparisons.page([one, other], query), [one, other], catalog)),
      ),
    experiment: (query) => experiments.page(query),
    batch: ({ run, ...query }) => catalog.with(run, (open) => labelling.batch(open, query)),
    agreement: ({ run, ...query }) => catalog.with(run, (open) => labelling.agreement(open, query)),
  };
}
