import { BarChart, HeatmapChart, LineChart, ScatterChart } from "echarts/charts";
import { GridComponent, TitleComponent, VisualMapContinuousComponent } from "echarts/components";
import { init, use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";
import type { Chart } from "./chart.ts";

use([BarChart, HeatmapChart, LineChart, ScatterChart]);
use([GridComponent, TitleComponent, VisualMapContinuousComponent, LabelLayout, SVGRenderer]);

/** Draws a chart, with only the parts of ECharts that ours need, in Node or in a browser. */
export function svgOf({ option, width, height }: Chart): string {
  const drawing = init(null, null, { renderer: "svg", ssr: true, width, height });
  try {
    drawing.setOption(option);
    return drawing.renderToSVGString();
  } finally {
    drawing.dispose();
  }
}
