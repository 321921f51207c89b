import type { JSX } from "preact";
import type { RunLine } from "../../src/report/pages/run-page.ts";
import { interval, number } from "../../src/report/phrases.ts";
import { formatTime, percentAlong } from "../format.ts";
import { StateIcon } from "../parts/badge.tsx";
import { links } from "../route.ts";

const mostPoints = 40;

/** The whole tenths of a scale that hold every value, two at least. */
function windowOn(values: readonly number[], [min, max]: readonly [number, number]): [number, number] {
  const tenths = values.map((value) => (10 * (value - min)) / (max - min));
  const high = Math.max(2, Math.ceil(Math.max(...tenths)));
  const low = Math.min(high - 2, Math.floor(Math.min(...tenths)));
  const at = (tenth: number): number => Number((min + (tenth * (max - min)) / 10).toPrecision(6));
  return [at(low), at(high)];
}

/** A suite's headline over its finished runs, oldest first, with the band of its intervals. */
export function Trend({ runs }: { runs: readonly RunLine[] }): JSX.Element | null {
  // A run on some of the cases would show as a jump, so it counts only where there is no other kind.
  const allPartial = runs.every(({ partial }) => partial);
  const finished = runs.filter(({ answers, partial }) => answers.pending === 0 && partial === allPartial);
  const latest = finished[0]?.headline;
  if (latest === undefined) return null;
  const { name, scale } = latest;
  const points = finished
    .flatMap(({ headline, ...line }) =>
      // Another metric or scale would be another series.
      headline?.name === name && String(headline.scale) === String(scale) && headline.mean !== null
        ? [{ ...line, figure: headline, mean: headline.mean }]
        : [],
    )
    .slice(0, mostPoints)
    .reverse();
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first === last) return null;

  const [bottom, top] = windowOn(
    points.flatMap(({ figure, mean }) => [figure.low ?? mean, figure.high ?? mean]),
    scale,
  );
  const x = (index: number): string => percentAlong(index, [0, points.length - 1]);
  const line = (edge: "mean" | "low" | "high"): string[] =>
    points.map(({ figure, mean }, index) => `${index},${top - (figure[edge] ?? mean)}`);
  return (
    <figure class="trend" aria-label={`${name} over time`}>
      <div class="axis">
        <span>{top}</span>
        <span>{bottom}</span>
      </div>
      <div class="canvas">
        <svg viewBox={`0 0 ${points.length - 1} ${top - bottom}`} preserveAspectRatio="none" aria-hidden="true">
          <polygon points={[...line("high"), ...line("low").reverse()].join(" ")} />
          <polyline points={line("mean").join(" ")} />
        </svg>
        {points.map(({ run, state, created, figure, mean }, index) => (
          <a
            key={run}
            href={links.run(run)}
            tabIndex={-1}
            style={{ left: x(index), bottom: percentAlong(mean, [bottom, top]) }}
          >
            <StateIcon state={state} />
            <span class="tip">
              <strong>{number(mean, scale)}</strong> {interval(figure)}
              <small>{formatTime(created)}</small>
            </span>
          </a>
        ))}
      </div>
      <figcaption>
        <span>{formatTime(first.created)}</span>
        <span>{name}, run by run, with its 95% interval</span>
        <span>{formatTime(last.created)}</span>
      </figcaption>
    </figure>
  );
}
