import type { JSX } from "preact";
import { useView } from "../data.ts";
import { Select } from "../parts/choice.tsx";
import { Heading, Pager } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { go, links, type Params, queryOf, replace } from "../route.ts";
import { LabelForm } from "./label-form.tsx";

const sizes = ["10", "20", "50", "100"];

export function LabelView({ run, params }: { run: string; params: Params }): JSX.Element {
  const view = useView("batch", { ...params, run }, { fresh: true });
  const link = (change: Params): string => links.label(run, { ...params, ...change });
  const { size = "20", rater = "" } = params;
  return (
    <Loaded view={view}>
      {(batch) => (
        <>
          <Heading
            title={`Label ${batch.metric}`}
            trail={[
              ["Runs", links.runs()],
              [batch.suite, links.run(run)],
            ]}
            facts={["Blind, in random order", "Each grade is saved at once"]}
          >
            <input
              aria-label="Rater"
              placeholder="Your name (optional)"
              maxLength={100}
              defaultValue={rater}
              onChange={(event) => replace(link({ rater: event.currentTarget.value.trim() }))}
              onKeyDown={(event) => event.key === "Enter" && !event.isComposing && event.currentTarget.blur()}
            />
            {batch.metrics.length > 1 && (
              <Select
                label="Metric"
                value={batch.metric}
                options={batch.metrics}
                onChoose={(metric) => go(link({ metric, page: undefined }))}
              />
            )}
            <Select
              label="Batch size"
              value={size}
              options={[...new Set([...sizes, size])].map((one) => [one, `Batches of ${one}`] as const)}
              onChoose={(other) => go(link({ size: other, page: undefined }))}
            />
            <Pager {...batch} noun="batch" link={(page) => link({ page })} />
          </Heading>
          {batch.total === 0 && (
            <Empty title="Nothing to label">
              <p>No answer of this run has a score on {batch.metric}.</p>
            </Empty>
          )}
          {batch.total > 0 && !view.stale && (
            <LabelForm
              key={queryOf(params)}
              run={run}
              rater={rater}
              batch={batch}
              more={batch.page < batch.pages ? link({ page: String(batch.page + 1) }) : undefined}
            />
          )}
          <div class="destination">
            <p>
              Labels go to <code>{batch.file}</code>. To read them from a terminal:
            </p>
            <pre>{batch.command}</pre>
          </div>
        </>
      )}
    </Loaded>
  );
}
