import { DomUtils, parseDocument } from "htmlparser2";
import { expect, test } from "vitest";
import { hostileTexts } from "../../../test/support/hostile.ts";
import { correlationsOf } from "../../results/correlation.ts";
import { figureOf } from "../../results/figure.ts";
import { pngBytes } from "../writers/png.ts";
import { banner } from "./chart.ts";
import { distributionChart } from "./distributions.ts";
import { svgOf } from "./echarts.ts";
import { heatmapChart } from "./heatmap.ts";
import { intervalChart } from "./intervals.ts";
import { fit, measure } from "./label.ts";

const textsOf = (chart) =>
  DomUtils.getElementsByTagName("text", parseDocument(svgOf(chart), { xmlMode: true })).map(DomUtils.textContent);

const grades = figureOf([1, 5, 5, 5, null], [1, 5]);
const failed = figureOf([null, null], [1, 5]);

function drawn(title) {
  const notices = [];
  return { bytes: Buffer.from(pngBytes([banner({ title }, "")], (notice) => notices.push(notice))), notices };
}

test("a distribution counts each grade, and says how many steps failed", () => {
  const chart = distributionChart({ title: "Scores", figures: { grades, failed } });
  expect(chart.option.series.map(({ data }) => data.map(({ value }) => value))).toEqual([[1, null, null, null, 3], []]);
  expect(textsOf(chart)).toEqual(
    expect.arrayContaining([
      "Mean 4.00 (95%: about 1.50 to 5.00)",
      "4 scored, 1 error",
      "No score",
      "0 scored, 2 errors",
    ]),
  );
});

test("a row without a score has a dash and no point", () => {
  const chart = intervalChart({ title: "Categories", labels: ["a", "b"], panels: [{ figures: [failed, grades] }] });
  const [, points] = chart.option.series;
  expect(points.data.map(({ value }) => value)).toEqual([[4, 1]]);
  expect(textsOf(chart)).toEqual(expect.arrayContaining(["–", "n = 0, 2 errors", "4.00", "n = 4, 1 error"]));
});

test("a heatmap has a dash where a correlation is undefined", () => {
  const chart = heatmapChart({ title: "r", ...correlationsOf({ a: [1, 2, 3], b: [3, 2, 1], flat: [1, 1, 1] }) });
  const cells = textsOf(chart).filter((text) => /^(–|-?\d\.\d\d)$/.test(text));
  expect(cells).toEqual(["1.00", "-1.00", "–", "-1.00", "1.00", "–", "–", "–", "–"]);
});

test("labels stay text, and options are plain JSON", () => {
  const named = (value) => Object.fromEntries(hostileTexts.map((text) => [text, value]));
  const charts = [
    distributionChart({ title: "t", figures: named(grades) }),
    heatmapChart({ title: "t", ...correlationsOf(named([1, 2, 3])) }),
    intervalChart({ title: "t", labels: hostileTexts, panels: [{ figures: hostileTexts.map(() => grades) }] }),
  ];
  for (const chart of charts) {
    expect(textsOf(chart)).toEqual(expect.arrayContaining(["=1+1", "]]><injected/>", "half □ a pair, and □"]));
    expect(JSON.parse(JSON.stringify(chart))).toEqual(chart);
  }
});

test("a long label wraps between words, then is cut with a mark", () => {
  expect(fit("Responsabilité civile des dirigeants d’entreprise en difficulté", 150, 13, 2)).toBe(
    "Responsabilité civile\ndes dirigeants d’entr…",
  );
  expect(fit("労働基準法における時間外労働", 65, 13, 2)).toBe("労働基準法\nにおける…");
  expect(measure(fit("W".repeat(5000), 200, 13), 13)).toBeLessThanOrEqual(200);
});

test("French is drawn with the shipped font, without a warning", () => {
  const [one, other] = [drawn("Œuvre à 5 € ≥ été"), drawn("Œuvre à 5 € ≥ ete")];
  expect(one.notices).toEqual([]);
  expect(one.bytes.equals(other.bytes)).toBe(false);
});

test("a character that no font has is named in a warning", () => {
  expect(drawn("œ \u{50001}").notices).toEqual([expect.stringContaining("the plots lack \u{50001}, which no font")]);
});
