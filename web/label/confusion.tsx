import type { JSX } from "preact";
import { grouped } from "../../src/core/wording.ts";
import type { Calibration } from "../../src/features/calibrate/calibration.ts";
import { percentAlong } from "../format.ts";

/** The rater's grades down, the judge's across. They agree on the diagonal. */
export function Confusion({ grades, counts }: Calibration["confusion"]): JSX.Element {
  const most = Math.max(...counts.flat());
  return (
    <div class="scroller">
      <table class="confusion">
        <thead>
          <tr>
            <th>You ↓ Judge →</th>
            {grades.map(({ name }) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {grades.map(({ name }, row) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {counts[row]?.map((labels, column) => (
                <td
                  key={column}
                  class={row === column ? "agreed" : undefined}
                  style={{ "--share": percentAlong(labels, [0, most]) }}
                >
                  {labels > 0 ? grouped(labels) : <span class="quiet">·</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
