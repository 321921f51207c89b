import type { JSX } from "preact";
import { interval } from "../../src/report/phrases.ts";
import type { Figure } from "../../src/results/figure.ts";
import { along } from "../words.ts";

type Estimate = Pick<Figure, "mean" | "low" | "high" | "scale">;

/** A mean within its interval, on the whole of its scale. With `zero`, a line marks no difference. */
export function Range({ mean, low, high, scale, zero }: Estimate & { zero?: boolean }): JSX.Element {
  return (
    <span class={zero ? "range zero" : "range"} aria-hidden="true">
      {low !== null && high !== null && (
        <i style={{ left: along(low, scale), right: `calc(100% - ${along(high, scale)})` }} />
      )}
      {mean !== null && <b style={{ left: along(mean, scale) }} />}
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
