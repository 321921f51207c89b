import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { grouped } from "../../src/core/wording.ts";
import { triesNote } from "../../src/report/conversation-tables.ts";
import { metricNotes, roughNote } from "../../src/report/metric-tables.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { number } from "../../src/report/phrases.ts";
import type { Figure } from "../../src/results/figure.ts";
import { Select } from "../parts/choice.tsx";
import { Card } from "../parts/layout.tsx";
import { Interval, Range } from "../parts/range.tsx";
import { FiguresTable } from "../parts/table.tsx";
import { FilterLink } from "./cases.tsx";

export function Metrics({ page: { metrics, lead } }: { page: RunPage }): JSX.Element | null {
  const [showsAll, showAll] = useState(false);
  if (metrics.length === 0) return null;
  const shown = metrics.filter(({ name }) => showsAll || lead.includes(name));
  const notes = metricNotes(shown.map(({ name }) => name));
  const toggle = metrics.length > lead.length && (
    <button type="button" class="link" onClick={() => showAll(!showsAll)}>
      {showsAll ? "Show fewer" : `Show all ${metrics.length}`}
    </button>
  );
  return (
    <Card title="Metrics" aside={toggle}>
      <FigureTable noun="Metric" rows={shown.map((figure) => [figure.name, figure])} />
      {notes.length > 0 && <footer>{notes.join(" ")}</footer>}
    </Card>
  );
}

export function Categories({
  page: { run, columns, categories, categoryCount },
}: {
  page: RunPage;
}): JSX.Element | null {
  const [chosen, choose] = useState<string>();
  const metric = chosen ?? columns[0]?.name;
  if (metric === undefined || categories.length === 0) return null;
  const choice = (
    <>
      {categoryCount > categories.length && `The first ${categories.length} of ${grouped(categoryCount)}`}
      <Select label="Metric by category" value={metric} options={columns.map(({ name }) => name)} onChoose={choose} />
    </>
  );
  const rows = categories.map(
    ({ name, figures }): FigureRow => [
      <FilterLink key={name} run={run} filter={{ category: name }} text={name} />,
      figures[metric] as Figure,
    ],
  );
  return (
    <Card title="Categories" aside={choice}>
      <FigureTable noun="Category" rows={rows} />
    </Card>
  );
}

export function Turns({ page: { turns } }: { page: RunPage }): JSX.Element | null {
  const [chosen, choose] = useState<string>();
  const metrics = Object.keys(turns[0]?.figures ?? {});
  const metric = chosen ?? metrics[0];
  if (metric === undefined) return null;
  return (
    <Card title="Turns" aside={<Select label="Metric by turn" value={metric} options={metrics} onChoose={choose} />}>
      <FigureTable noun="Turn" rows={turns.map(({ name, figures }) => [name, figures[metric] as Figure])} />
    </Card>
  );
}

export function Tries({ page: { tries } }: { page: RunPage }): JSX.Element | null {
  if (tries === undefined) return null;
  return (
    <Card title="Repeats">
      <FiguresTable {...tries} />
      <footer>{triesNote}</footer>
    </Card>
  );
}

type FigureRow = readonly [name: ComponentChildren, figure: Figure];

function FigureTable({ noun, rows }: { noun: string; rows: readonly FigureRow[] }): JSX.Element {
  return (
    <>
      <div class="scroller capped">
        <table class="data compact">
          <thead>
            <tr>
              <th>{noun}</th>
              <th class="figure">Mean</th>
              <th colSpan={2}>95% interval</th>
              <th class="figure">Scored</th>
              <th class="figure">Errors</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, figure], index) => (
              <tr key={index}>
                <th scope="row">{name}</th>
                <td class="figure" data-label="Mean">
                  <strong>{number(figure.mean, figure.scale)}</strong>
                </td>
                <td class="plot">
                  <Range {...figure} />
                </td>
                <td data-label="95% interval">
                  <Interval figure={figure} />
                </td>
                <td class="figure" data-label="Scored" title={`${grouped(figure.skipped)} skipped`}>
                  {grouped(figure.scored)}
                </td>
                <td class={figure.errors > 0 ? "figure doubt" : "figure quiet"} data-label="Errors">
                  {grouped(figure.errors)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.some(([, { rough, low }]) => rough && low !== null) && <footer>{roughNote}</footer>}
    </>
  );
}
