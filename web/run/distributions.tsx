import type { JSX } from "preact";
import { grouped } from "../../src/core/wording.ts";
import type { NamedFigure, RunPage } from "../../src/report/pages/run-page.ts";
import { percentAlong } from "../format.ts";
import { Card } from "../parts/layout.tsx";

interface HistogramBar {
  readonly name: string;
  readonly tick: string;
  readonly size: number;
  readonly text: string;
}

function barsOf({ labels, distribution = [] }: NamedFigure): HistogramBar[] {
  if (labels) {
    return Object.entries(labels).map(([name, size]) => ({
      name,
      tick: name,
      size,
      text: `${(size * 100).toFixed(1)}%`,
    }));
  }
  return distribution.map(({ from, to, count }, index) => ({
    name: from === to ? String(from) : `${from} to ${to}`,
    tick: String(from === to || index === 0 ? from : index === distribution.length - 1 ? to : ""),
    size: count,
    text: grouped(count),
  }));
}

export function Distributions({ page }: { page: RunPage }): JSX.Element | null {
  const spread = page.metrics.filter(({ labels, distribution }) => labels ?? distribution);
  if (spread.length === 0) return null;
  return (
    <Card title="Distributions">
      <div class="histograms">
        {spread.map((figure) => (
          <Histogram key={figure.name} name={figure.name} bars={barsOf(figure)} />
        ))}
      </div>
    </Card>
  );
}

function Histogram({ name, bars }: { name: string; bars: readonly HistogramBar[] }): JSX.Element {
  const tallest = Math.max(...bars.map(({ size }) => size));
  return (
    <figure class="histogram">
      <figcaption>{name}</figcaption>
      <ol>
        {bars.map(({ name, tick, size, text }) => (
          <li key={name} title={`${name}: ${text}`} aria-label={`${name}: ${text}`}>
            <div>{size > 0 && <i style={{ height: percentAlong(size, [0, tallest]) }} data-text={text} />}</div>
            <span>{tick}</span>
          </li>
        ))}
      </ol>
    </figure>
  );
}
