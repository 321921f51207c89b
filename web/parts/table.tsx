import type { JSX } from "preact";
import type { Table } from "../../src/report/metric-tables.ts";

/** A table of figures, as the command prints it. */
export function FiguresTable({ head, rows, textColumns = 1 }: Table & { textColumns?: number }): JSX.Element {
  return (
    <div class="scroller">
      <table class="data compact">
        <thead>
          <tr>
            {head.map((text, column) => (
              <th key={column} class={column >= textColumns ? "figure" : undefined}>
                {text}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {cells.map((text, column) => (
                <td key={column} class={column + 1 >= textColumns ? "figure" : undefined} data-label={head[column + 1]}>
                  {text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
