import { Resvg } from "@resvg/resvg-js";
import type { Chart } from "../charts/chart.ts";
import { svgOf } from "../charts/echarts.ts";
import { typeset } from "./png-fonts.ts";

/** Twice the laid-out size, to stay sharp on dense screens and in print. */
const zoom = 2;

/** One image of the charts, each under the last. `notify` hears of the characters that no font has. */
export function pngBytes(charts: readonly Chart[], notify: (message: string) => void): Uint8Array {
  const width = Math.max(...charts.map((chart) => chart.width));
  let [body, height] = ["", 0];
  for (const chart of charts) {
    body += `<g transform="translate(0 ${height})">${svgOf(chart)}</g>`;
    height += chart.height;
  }
  const { svg, font } = typeset(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${body}</svg>`,
    notify,
  );
  const fitTo = { mode: "zoom", value: zoom } as const;
  return new Resvg(svg, { font, fitTo, background: "white", logLevel: "off" }).render().asPng();
}
