import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useView } from "../data.ts";
import { CountTabs, Select } from "../parts/choice.tsx";
import { Card, Facts, Pager } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { go, type Params } from "../route.ts";
import { Conclusion } from "./conclusion.tsx";
import { Differences } from "./differences.tsx";
import { SideBySide } from "./side-by-side.tsx";

const signs = {
  better: "fixed",
  worse: "regressed",
  "no detectable difference": "skipped",
  "not comparable": "inconclusive",
} as const;

interface ComparisonProps {
  readonly params: Params & { readonly a: string; readonly b: string };
  readonly link: (change: Params) => string;
  /** Changes when either run does. */
  readonly progress: string;
  readonly header: (settings?: readonly string[]) => JSX.Element;
}

export function Comparison({ params, link, progress, header }: ComparisonProps): JSX.Element {
  const { a, b } = params;
  const view = useView("compare", params, { on: progress });
  const list = useRef<HTMLElement>(null);
  const shown = useRef({ a, b, page: params.page });
  useLayoutEffect(() => {
    const before = shown.current;
    if (before.a === a && before.b === b && before.page !== params.page) list.current?.scrollIntoView();
    shown.current = { a, b, page: params.page };
  });
  return (
    <>
      {header(view.stale ? undefined : view.data?.settings)}
      {view.error?.startsWith(`"${params.metric}" is not a metric`) && (
        <p class="row end">
          <a class="button" href={link({ metric: undefined })}>
            Use the default metric
          </a>
        </p>
      )}
      <Loaded view={view}>
        {({ verdict, sentences, headline, metrics, categories, mismatches, counts, cases, ...paging }) => {
          const grading = metrics.filter(([, { neutral, cases }]) => !neutral && cases > 0).map(([name]) => name);
          const choice = headline !== null && (
            <Select label="Metric" value={headline} options={grading} onChoose={(metric) => go(link({ metric }))} />
          );
          const pager = <Pager {...paging} link={(page) => link({ page })} />;
          return (
            <>
              <Conclusion state={signs[verdict]} sentences={sentences} />
              <div class="pair">
                <Card title="Metrics" aside={choice}>
                  <Differences noun="Metric" rows={metrics} />
                </Card>
                {categories.length > 0 && (
                  <Card title="Categories" aside={headline}>
                    <Differences noun="Category" rows={categories} />
                  </Card>
                )}
              </div>
              {mismatches.length > 0 && (
                <Card title="Not compared in full">
                  <Facts facts={mismatches} />
                </Card>
              )}
              <header class="row spread" ref={list}>
                <CountTabs label="Change" counts={counts} current={params.change} link={(change) => link({ change })} />
                {pager}
              </header>
              {cases.map((one) => (
                <SideBySide
                  key={one.id}
                  runs={[a, b]}
                  compared={one}
                  scale={metrics.find(([name]) => name === headline)?.[1].scale}
                />
              ))}
              <div class="row end">{pager}</div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
