import { count } from "../../core/wording.ts";
import type { Correlations } from "../../results/correlation.ts";
import { none } from "../numerals.ts";
import {
  type Chart,
  type ChartHeading,
  colours,
  contentTop,
  defaultWidth,
  framed,
  margin,
  textStyles,
} from "./chart.ts";
import { fit, widest } from "./label.ts";

const gap = 14;
const widestCell = 150;

/** The correlation of each two metrics. */
export function heatmapChart(data: ChartHeading & Correlations): Chart {
  const { names, matrix } = data;
  const room = (data.width ?? defaultWidth) - 2 * margin;
  const rows = names.map((name) => fit(name, room / 4, textStyles.label.fontSize, 2));
  const left = margin + widest(rows, textStyles.label.fontSize) + gap;
  const cell = {
    width: Math.min(widestCell, (margin + room - left) / names.length),
    height: names.length > 8 ? 40 : 52,
  };
  const upright = cell.width < 90;
  const columns = upright ? rows : names.map((name) => fit(name, cell.width - 6, textStyles.note.fontSize, 3));
  const footer =
    gap + (upright ? widest(columns, textStyles.note.fontSize) : 16 * Math.max(...columns.map(linesIn), 1));
  const height = cell.height * names.length;
  const axis = { type: "category", axisLine: { show: false }, axisTick: { show: false } } as const;
  const explanation = `Pearson's r, each on at least ${count(data.cases, "case")} with both scores: blue is positive, and orange negative.`;
  const caveat = matrix.flat().includes(null) ? " A dash means that a score does not vary." : "";

  return framed(data, explanation + caveat, contentTop + height + footer + 28, {
    grid: { left, top: contentTop, width: cell.width * names.length, height, outerBoundsMode: "none" },
    xAxis: {
      ...axis,
      data: columns,
      axisLabel: { ...textStyles.note, color: colours.text, interval: 0, lineHeight: 16, rotate: upright ? 90 : 0 },
    },
    yAxis: {
      ...axis,
      data: rows,
      inverse: true,
      axisLabel: { ...textStyles.label, interval: 0, lineHeight: 16, align: "left", margin: left - margin },
    },
    visualMap: {
      show: false,
      min: -1,
      max: 1,
      inRange: { color: [colours.opposite, "#fdc9a0", "#f8fafc", "#a5c3f9", colours.accent] },
    },
    series: {
      type: "heatmap",
      itemStyle: { borderColor: colours.paper, borderWidth: 3, borderRadius: 6 },
      data: matrix.flatMap((values, row) =>
        values.map((value, column) => ({
          // An undefined correlation has a dash, in a cell as pale as can be.
          value: [column, row, value === null ? 0 : value],
          label: {
            ...textStyles.label,
            show: true,
            formatter: value === null ? none : value.toFixed(2).replace(/^-(0\.00)$/, "$1"),
            color: value !== null && Math.abs(value) > 0.82 ? colours.paper : colours.ink,
          },
        })),
      ),
    },
  });
}

const linesIn = (text: string): number => text.split("\n").length;
