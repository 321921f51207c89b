import type { JSX } from "preact";
import { count, grouped } from "../../src/core/wording.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { revisionOf, useView } from "../data.ts";
import { embedded } from "../embedded.ts";
import { Hints, Pager } from "../parts/layout.tsx";
import { Empty, Loaded, Notice } from "../parts/states.tsx";
import { links, type Params } from "../route.ts";
import { CaseFilters } from "./case-filters.tsx";
import { CaseGroup } from "./case-group.tsx";
import { CaseTable } from "./case-table.tsx";
import { showCases, usePlace } from "./place.ts";

/** A link from a figure to the cases behind it. */
export function FilterLink({ run, filter, text }: { run: string; filter: Params; text: string }): JSX.Element {
  return (
    <a class="whole-row" href={links.run(run, filter)} onClick={showCases}>
      {text}
    </a>
  );
}

export function Cases({ page, params }: { page: RunPage; params: Params }): JSX.Element {
  const { run } = page;
  const view = useView("cases", { ...params, run }, { after: ({ searched }) => searched && 0, on: revisionOf(page) });
  const link = (change: Params): string => links.run(run, { ...params, page: undefined, ...change });
  const all = page.asked ?? page.cases;
  const kept = embedded?.cases.length ?? all;
  usePlace(run, params, view.stale ? undefined : view.data, (other) => link({ page: String(other) }));

  return (
    <section id="cases" class="stack" aria-label="Cases" tabIndex={-1}>
      {kept < all && (
        <Notice
          text={`The figures cover all ${count(all, "case")}, but this file had room for only ${grouped(kept)} of them, failures first. \`bareme view\` shows them all.`}
        />
      )}
      <div class="card">
        <CaseFilters page={page} params={params} counts={view.data?.counts} link={link} />
        <CaseGroup page={page} params={params} link={link} />
        <Loaded view={view}>
          {(list) => (
            <div>
              {list.total > 0 && <CaseTable page={page} cases={list.cases} params={params} link={link} />}
              {list.total === 0 && !list.searched && (
                <Empty title="No case matches">
                  <a href={links.run(run)}>Clear the filters</a>
                </Empty>
              )}
              <footer>
                <span role="status">
                  {count(list.total, "case")}
                  {list.searched && ` so far, among the first ${grouped(list.searched)}. Still searching…`}
                </span>
                <Hints hints={{ "/": "search", "j k": "move", "↵": "open" }} />
                <Pager {...list} link={(other) => link({ page: other })} />
              </footer>
            </div>
          )}
        </Loaded>
      </div>
    </section>
  );
}
