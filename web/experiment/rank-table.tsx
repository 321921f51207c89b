import type { JSX } from "preact";
import { count } from "../../src/core/wording.ts";
import type { LeaderboardPage } from "../../src/features/compare/leaderboard-page.ts";
import { interval, number } from "../../src/report/numerals.ts";
import { isReport } from "../embedded.ts";
import { capitalised } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Range } from "../parts/range.tsx";
import { links } from "../route.ts";

export function RankTable({ page }: { page: LeaderboardPage }): JSX.Element {
  const { rows, noun, headline, scale, rough, isRanked, recommendation } = page;
  const { ship, cheapest, fastest } = recommendation;
  return (
    <div class="scroller">
      <table class="data compact ranks">
        <thead>
          <tr>
            <th>{capitalised(noun)}</th>
            <th class="figure">{headline}</th>
            <th>Status</th>
            <th colSpan={2}>95% interval</th>
            {isRanked && <th>Rank</th>}
            {isRanked && <th>Against next</th>}
            <th class="figure">Cost of 1,000</th>
            <th class="figure">Latency</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => {
            const { run, label, errors, unfinished, asked } = row;
            const marks = [
              run === ship && "ship this",
              cheapest.includes(run) && "cheapest of the leaders",
              fastest.includes(run) && "fastest of the leaders",
              row.unbeaten && "unbeaten",
              asked !== undefined && `asked ${count(asked, "case")}`,
            ].filter(Boolean);
            return (
              <tr key={run} class={run === ship ? "chosen" : undefined}>
                <th scope="row">
                  {isRanked && <span class="row-number">{index + 1}</span>}
                  {isReport ? (
                    label
                  ) : (
                    <a class="whole-row" href={links.run(run)}>
                      {label}
                    </a>
                  )}
                  {marks.length > 0 && <small>{marks.join(" · ")}</small>}
                </th>
                <td class="figure" data-label={headline}>
                  <strong>{number(row.mean, scale)}</strong>
                  {errors > 0 && <small class="doubt">{count(errors, "error")}</small>}
                  {unfinished > 0 && <small class="doubt">{count(unfinished, "unfinished case")}</small>}
                </td>
                <td data-label="Status">
                  <Badge state={row.status} />
                </td>
                <td class="plot">{isRanked && <Range {...row} scale={scale} />}</td>
                <td class="interval" data-label="95% interval">
                  {interval({ ...row, scale })}
                  {rough && row.low !== null && " ~"}
                </td>
                {isRanked && <td data-label="Rank">{row.ranks}</td>}
                {isRanked && (
                  <td data-label="Against next">
                    {row.lead}
                    <small>{row.chance}</small>
                  </td>
                )}
                <td class="figure" data-label="Cost of 1,000">
                  {row.cost}
                </td>
                <td class="figure" data-label="Latency">
                  {row.latency}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
