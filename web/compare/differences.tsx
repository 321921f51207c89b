import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { grouped, some } from "../../src/core/wording.ts";
import type { Difference } from "../../src/features/compare/comparison.ts";
import { signed, signedInterval } from "../../src/report/numerals.ts";
import { number } from "../../src/report/phrases.ts";
import { Range } from "../parts/range.tsx";

type DifferenceRow = readonly [name: string, difference: Difference];

const fewRows = 6;
const isUnchanged = (one: Difference): boolean => one.p !== null && one.higher + one.lower + one.errors === 0;
const widthOf = ({ scale: [min, max] }: Difference): number => max - min;

export function Differences({ noun, rows: all }: { noun: string; rows: readonly DifferenceRow[] }): JSX.Element {
  const [whole, setWhole] = useState(false);
  // The first row always shows, so that the table is never empty.
  const unchanged = all.filter(([, one], index) => index > 0 && all.length > fewRows && isUnchanged(one));
  const rows = whole ? all : all.filter((row) => !unchanged.includes(row));
  // Every row is drawn as a share of its own scale, out to the widest interval among them.
  const reach = Math.max(
    0.05,
    ...rows.flatMap(([, one]) =>
      [one.low, one.high].flatMap((end) => (end === null ? [] : Math.abs(end) / widthOf(one))),
    ),
  );
  return (
    <>
      <div class="scroller capped">
        <table class="data compact tight">
          <thead>
            <tr>
              <th>{noun}</th>
              <th class="figure">A</th>
              <th class="figure">B</th>
              <th class="figure">B − A</th>
              <th colSpan={2}>95% interval</th>
              <th class="figure">Cases</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, one]) => (
              <tr key={name}>
                <th scope="row">
                  {name}
                  {one.scorerChanged && <small>scorer changed</small>}
                </th>
                <td class="figure quiet" data-label="A">
                  {number(one.a, one.scale)}
                </td>
                <td class="figure quiet" data-label="B">
                  {number(one.b, one.scale)}
                </td>
                <td class="figure" data-label="B − A">
                  <strong>{signed(one.difference, one.scale)}</strong>
                </td>
                <td class="plot">
                  <Range {...one} zero mean={one.difference} scale={[-reach * widthOf(one), reach * widthOf(one)]} />
                </td>
                <td class="interval" data-label="95% interval">
                  {signedInterval(one, one.scale)}
                  {one.p !== null && one.rough && " ~"}
                </td>
                <td class="figure" data-label="Cases">
                  {grouped(one.cases)}
                  {one.errors > 0 && <small class="doubt">{grouped(one.errors)} left out</small>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {unchanged.length > 0 && (
        <footer>
          <span>No case moved on {some(unchanged.map(([name]) => name))}.</span>
          <button type="button" class="link" onClick={() => setWhole(!whole)}>
            {whole ? "Hide" : "Show"}
          </button>
        </footer>
      )}
    </>
  );
}
