import type { JSX } from "preact";
import { interval } from "../../src/report/phrases.ts";
import type { Figure } from "../../src/results/figure.ts";
import { percentAlong } from "../format.ts";

type RangeProps = Pick<Figure, "mean" | "low" | "high" | "scale">;

/** A mean within its interval, on the whole of its scale. With `zero`, a line marks no difference. */
export function Range({ mean, low, high, scale, zero }: RangeProps & { zero?: boolean }): JSX.Element {
  return (
    <span class={zero ? "range zero" : "range"} aria-hidden="true">
      {low !== null && high !== null && (
        <i style={{ left: percentAlong(low, scale), right: `calc(100% - ${percentAlong(high, scale)})` }} />
      )}
      {mean !== null && <b style={{ left: percentAlong(mean, scale) }} />}
    </span>
  );
}

export function Interval({ figure }: { figure: Figure }): JSX.Element {
  const rough = figure.rough && figure.low !== null;
  return (
    <span class="interval" title={rough ? "A rough 95% interval, on fewer than 30 cases" : "95% interval"}>
      {interval(figure)}
      {rough && " ~"}
    </span>
  );
}
