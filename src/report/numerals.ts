import type { Metric } from "../core/scorer.ts";
import type { Figure } from "../results/figure.ts";

/** A missing figure is shown as this, never as zero. */
export const none = "–";

/** Three decimals on a scale of 0 to 1, two on a wider one. */
export function number(value: number | null | undefined, [min, max]: Figure["scale"] = [0, 1]): string {
  return value === null || value === undefined ? none : value.toFixed(max - min > 1 ? 2 : 3);
}

export function interval({ low, high, scale }: Pick<Figure, "low" | "high" | "scale">): string {
  return low === null ? none : `${number(low, scale)} to ${number(high, scale)}`;
}

export function signed(value: number | null, scale?: Metric["scale"]): string {
  const size = number(value === null ? null : Math.abs(value), scale);
  return value === null || Number(size) === 0 ? size : `${value > 0 ? "+" : "-"}${size}`;
}

export function signedInterval({ low, high }: Pick<Figure, "low" | "high">, scale?: Metric["scale"]): string {
  return low === null ? none : `${signed(low, scale)} to ${signed(high, scale)}`;
}

export function describeChance(p: number | null): string {
  return `p ${p !== null && p < 0.001 ? "< 0.001" : `= ${number(p)}`}`;
}
