import type { Figure } from "../analysis/figure.ts";

/** A figure on nothing is shown as this, never as zero. */
export const none = "–";

/** Three decimals on a scale of 0 to 1, two on a wider one. */
export function number(value: number | null | undefined, [min, max]: Figure["scale"] = [0, 1]): string {
  return value === null || value === undefined ? none : value.toFixed(max - min > 1 ? 2 : 3);
}

export function interval({ low, high, scale }: Pick<Figure, "low" | "high" | "scale">): string {
  return low === null ? none : `${number(low, scale)} to ${number(high, scale)}`;
}
