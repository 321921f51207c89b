import type { JSX } from "preact";
import { dollars, grouped } from "../../src/core/wording.ts";
import type { RunLine } from "../../src/report/pages/run-page.ts";
import { none, number } from "../../src/report/phrases.ts";
import { formatTime } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Interval, Range } from "../parts/range.tsx";
import { links } from "../route.ts";

export function RunTable({ runs }: { runs: readonly RunLine[] }): JSX.Element {
  return (
    <div class="scroller">
      <table class="data runs">
        <thead>
          <tr>
            <th>Status</th>
            <th>Run</th>
            <th>{runs.some(({ target }) => target) && "Model or variant"}</th>
            <th class="figure">Headline</th>
            <th colSpan={2}>95% interval</th>
            <th class="figure">Cases</th>
            <th class="figure">Errors</th>
            <th class="figure">Cost</th>
          </tr>
        </thead>
        <tbody>
          {runs.map(
            ({
              run,
              state,
              created,
              target,
              experiment,
              headline,
              cases,
              asked,
              repeats,
              size,
              partial,
              rescored,
              answers,
              usage,
            }) => (
              <tr key={run}>
                <td class="narrow">
                  <Badge state={state} />
                </td>
                <th scope="row">
                  <a class="whole-row" href={links.run(run)}>
                    {formatTime(created)}
                  </a>
                  <small class="mono">{run}</small>
                </th>
                <td class="wide">
                  {target}
                  {experiment && (
                    <small>
                      <a class="experiment" href={links.experiment(experiment)}>
                        in an experiment
                      </a>
                    </small>
                  )}
                  {partial && <small>{size}</small>}
                  {rescored && <small>rescored</small>}
                </td>
                <td class="figure named" data-label="Headline">
                  <span class="quiet">{headline?.name}</span> <strong>{number(headline?.mean, headline?.scale)}</strong>
                </td>
                <td class="plot">{headline && <Range {...headline} />}</td>
                <td data-label="95% interval">{headline && <Interval figure={headline} />}</td>
                <td class="figure" data-label="Cases">
                  {grouped(asked ?? cases)}
                  {repeats > 1 && <span class="quiet"> × {repeats}</span>}
                </td>
                <td class={answers.errors > 0 ? "figure doubt" : "figure quiet"} data-label="Errors">
                  {grouped(answers.errors)}
                </td>
                <td class="figure" data-label="Cost">
                  {usage.cost === null ? none : dollars(usage.cost)}
                </td>
              </tr>
            ),
          )}
        </tbody>
      </table>
    </div>
  );
}
