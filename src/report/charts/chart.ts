import type { EChartsOption, TitleComponentOption } from "echarts";
import { fit } from "./label.ts";

/** ECharts options, which are plain JSON, and the size in pixels that they are laid out for. */
export interface Chart {
  readonly option: EChartsOption;
  readonly width: number;
  readonly height: number;
}

export interface ChartHeading {
  readonly title: string;
  /** In pixels. */
  readonly width?: number;
}

export const defaultWidth = 960;
export const margin = 40;
/** Where a chart's content starts, under its heading. */
export const contentTop = 104;

export const colours = {
  ink: "#0f172a",
  text: "#334155",
  muted: "#64748b",
  axis: "#cbd5e1",
  grid: "#e8edf3",
  accent: "#2563eb",
  tint: "#bfd4fb",
  opposite: "#c2410c",
  paper: "#ffffff",
};

const fontFamily = "Inter, sans-serif";
export const textStyles = {
  title: { fontFamily, fontSize: 20, fontWeight: 600, color: colours.ink },
  name: { fontFamily, fontSize: 14, fontWeight: 600, color: colours.ink },
  label: { fontFamily, fontSize: 13, fontWeight: 400, color: colours.text },
  note: { fontFamily, fontSize: 12, fontWeight: 400, color: colours.muted },
} as const;

interface TextBox {
  readonly left: number;
  readonly top: number;
  readonly width: number;
}

/** One line of text, cut to fit its box. */
export function caption(
  text: string,
  style: keyof typeof textStyles,
  { left, top, width }: TextBox,
): TitleComponentOption {
  return { text: fit(text, width, textStyles[style].fontSize), left, top, padding: 0, textStyle: textStyles[style] };
}

/** Puts a title and a line of explanation above a chart's content. */
export function framed(
  { title, width = defaultWidth }: ChartHeading,
  explanation: string,
  height: number,
  { captions = [], ...content }: EChartsOption & { readonly captions?: readonly TitleComponentOption[] } = {},
): Chart {
  const place = { left: margin, width: width - 2 * margin };
  const heading = [caption(title, "title", { ...place, top: 34 }), caption(explanation, "note", { ...place, top: 66 })];
  return {
    option: { animation: false, backgroundColor: colours.paper, title: [...heading, ...captions], ...content },
    width,
    height,
  };
}

/** A dark band to head several charts. */
export function banner(heading: ChartHeading, explanation: string): Chart {
  const chart = framed(heading, explanation, contentTop + 8);
  const title = [chart.option.title ?? []].flat().map((line, index) => ({
    ...line,
    textStyle: { ...line.textStyle, color: index === 0 ? colours.paper : colours.axis },
  }));
  return { ...chart, option: { ...chart.option, title, backgroundColor: colours.ink } };
}
