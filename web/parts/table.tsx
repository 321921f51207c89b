import type { JSX } from "preact";
import type { Table } from "../../src/report/phrases.ts";

/** A table of figures, as the command prints it. */
export function FiguresTable({ head, rows }: Table): JSX.Element {
  return (
    <div class="scroller">
      <table class="data compact">
        <thead>
          <tr>
            {head.map((text, column) => (
              <th key={column} class={column > 0 ? "figure" : undefined}>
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
                <td key={column} class="figure">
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
