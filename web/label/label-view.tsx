import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { LabelBatch } from "../../src/viewer/labelling.ts";
import { samePerson } from "../../src/viewer/raters.ts";
import { useView } from "../data.ts";
import { Select } from "../parts/choice.tsx";
import { Heading, Pager } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { go, links, type Params, queryOf, replace } from "../route.ts";
import { LabelForm } from "./label-form.tsx";
import { RaterForm, UnnamedLabels } from "./rater.tsx";
import { useSaving } from "./saving.ts";
import { useTabState } from "./tab-state.ts";

const sizes = ["10", "20", "50", "100"];

/**
 * A closed list changes its value on an arrow or a letter, and the next grade would go to another metric. So a list gives
 * up the focus once used, and takes only the keys that open or leave it.
 */
function releaseList(event: Event): void {
  if (!(event.target instanceof HTMLSelectElement)) return;
  if (event instanceof KeyboardEvent) {
    if (event.altKey || event.ctrlKey || event.metaKey || !/^(\S|Arrow\w+|Page\w+|Home|End)$/.test(event.key)) return;
    event.preventDefault();
  }
  event.target.blur();
}

/** The rater belongs to the tab. Were it part of the address, Back or a shared link would change whose grades these are. */
export function LabelView({ run, params }: { run: string; params: Params }): JSX.Element {
  const { metric, page, size = "20", rater: invited } = params;
  const [name, setName] = useTabState<string>("rater", { inherited: true });
  const [declined, setDeclined] = useTabState<string>("declined labels");
  const [renaming, setRenaming] = useState(false);
  const [claims, setClaims] = useState(0);
  const saving = useSaving();
  const query = { run, metric, page, size, rater: name };
  const view = useView("batch", query, { fresh: true, on: claims });
  const link = (change: Params): string => links.label(run, { ...params, rater: undefined, ...change });
  const isAsking = renaming || (invited !== undefined && !samePerson(invited, name ?? ""));
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ["keydown", "change"]) addEventListener(type, releaseList, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  function choose(rater: string): void {
    setName(rater);
    setRenaming(false);
    if (invited !== undefined) replace(link({}));
  }

  function body(batch: LabelBatch): JSX.Element | null {
    const { rater, unnamed } = batch;
    if (view.stale) return null;
    if (batch.total === 0) {
      return (
        <Empty title="Nothing to label">
          <p>No answer of this run has a score on {batch.metric}.</p>
        </Empty>
      );
    }
    if (rater === undefined || isAsking) {
      return <RaterForm key={invited} suggested={invited ?? rater} raters={batch.raters} onChoose={choose} />;
    }
    const claim = { run, metric: batch.metric, rater };
    if (unnamed > 0 && declined !== queryOf(claim)) {
      return (
        <UnnamedLabels
          labels={unnamed}
          claim={claim}
          onClaimed={() => setClaims(claims + 1)}
          onDeclined={() => setDeclined(queryOf(claim))}
        />
      );
    }
    const more = batch.page < batch.pages ? link({ page: String(batch.page + 1) }) : undefined;
    return <LabelForm key={queryOf(query)} run={run} rater={rater} batch={batch} saving={saving} more={more} />;
  }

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
            {batch.rater !== undefined && !isAsking && (
              <button type="button" class="button rater" onClick={() => setRenaming(true)}>
                <bdi>{batch.rater}</bdi> <small>Change rater</small>
              </button>
            )}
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
          {body(batch)}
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
