import type { BarSeriesOption } from "echarts";
import { grouped } from "../../core/wording.ts";
import type { Bin, Figure } from "../../results/figure.ts";
import { interval, number } from "../numerals.ts";
import {
  type Chart,
  type ChartHeading,
  caption,
  colours,
  contentTop,
  defaultWidth,
  framed,
  margin,
  textStyles,
} from "./chart.ts";
import { describeMissing } from "./intervals.ts";
import { widest } from "./label.ts";

export interface Distributions extends ChartHeading {
  readonly figures: Readonly<Record<string, Figure>>;
}

const panel = { least: 260, most: 640, gap: 40, header: 76, plot: 120, height: 250 };

/** A histogram for each figure. */
export function distributionChart(data: Distributions): Chart {
  const figures = Object.entries(data.figures);
  const room = (data.width ?? defaultWidth) - 2 * margin + panel.gap;
  const longestName = widest(Object.keys(data.figures), textStyles.name.fontSize);
  const needed = Math.max(panel.least, Math.min(longestName, room / 2 - panel.gap));
  const fitting = Math.max(1, Math.floor(room / (needed + panel.gap)));
  const rows = Math.ceil(figures.length / fitting);
  const across = Math.ceil(figures.length / rows);
  const width = Math.min(panel.most, room / across - panel.gap);
  const height = figures.some(([, { distribution }]) => distribution) ? panel.height : panel.header + 12;
  const panels = figures.map(([name, figure], index) => ({
    name,
    figure,
    bins: figure.distribution ?? [],
    left: margin + (index % across) * (width + panel.gap),
    top: contentTop + Math.floor(index / across) * height,
  }));

  return framed(data, "How many answers got each score.", contentTop + rows * height, {
    captions: panels.flatMap(({ name, figure, left, top }) => [
      caption(name, "name", { left, top, width }),
      caption(describeMean(figure), "note", { left, top: top + 22, width }),
      caption([`${grouped(figure.scored)} scored`, ...describeMissing(figure)].join(", "), "note", {
        left,
        top: top + 39,
        width,
      }),
    ]),
    grid: panels.map(({ left, top }) => ({
      left,
      top: top + panel.header,
      width,
      height: panel.plot,
      outerBoundsMode: "none",
    })),
    xAxis: [
      ...panels.map(({ bins }, gridIndex) => ({
        gridIndex,
        type: "category" as const,
        show: false,
        data: bins.map(({ from, to }) => (from === to ? `${from}` : `${from} to ${to}`)),
      })),
      // A grade stands under its bar, and the ends of a range between the bars.
      ...panels.map(({ bins }, gridIndex) => ({
        gridIndex,
        type: "category" as const,
        show: bins.length > 0,
        position: "bottom" as const,
        boundaryGap: isGraded(bins),
        data: ticksOf(bins),
        axisLine: { lineStyle: { color: colours.axis } },
        axisTick: { show: false },
        axisLabel: { ...textStyles.note, interval: isGraded(bins) || width > 400 ? 0 : 1 },
      })),
    ],
    yAxis: panels.map((_, gridIndex) => ({ gridIndex, type: "value", show: false, min: 0, max: "dataMax" })),
    series: panels.map(
      ({ name, bins }, index): BarSeriesOption => ({
        name,
        type: "bar",
        xAxisIndex: index,
        yAxisIndex: index,
        barCategoryGap: isGraded(bins) ? "28%" : "10%",
        barMinHeight: 1,
        itemStyle: { color: colours.accent, borderRadius: [3, 3, 0, 0] },
        label: { ...textStyles.note, fontSize: 11, show: true, position: "top", distance: 3 },
        labelLayout: { hideOverlap: true },
        data: bins.map(({ count }) => ({ value: count || null, label: { formatter: brief(count) } })),
      }),
    ),
  });
}

const isGraded = (bins: readonly Bin[]): boolean => bins.every(({ from, to }) => from === to);

/** Short enough to stand over a narrow bar. */
function brief(count: number): string {
  return count < 1000 ? `${count}` : `${(count / 1000).toFixed(count < 9950 ? 1 : 0)}k`;
}

function ticksOf(bins: readonly Bin[]): string[] {
  return [...new Set(bins.flatMap(({ from, to }) => [`${from}`, `${to}`]))];
}

function describeMean(figure: Figure): string {
  if (figure.mean === null) return "No score";
  return `Mean ${number(figure.mean, figure.scale)} (95%: ${figure.rough ? "about " : ""}${interval(figure)})`;
}
