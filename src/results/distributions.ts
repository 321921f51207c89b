// Every run needs Student's t, and loading a library for it took a twentieth of a short one. Tests hold these to jStat.

/** The normal distribution's 97.5th percentile. */
export const z95 = 1.959963984540054;

/** Stirling's series, from where its first terms give 15 digits. */
function logGamma(x: number): number {
  if (x < 15) return logGamma(x + 1) - Math.log(x);
  const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5) - 1 / (1680 * x ** 7) + 1 / (1188 * x ** 9);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

const logBeta = (a: number, b: number): number => logGamma(a) + logGamma(b) - logGamma(a + b);

/** The regularised incomplete beta function, by its continued fraction and Lentz's method. Small tails stay exact. */
export function incompleteBeta(x: number, a: number, b: number): number {
  if (x > (a + 1) / (a + b + 2)) return 1 - byFraction(1 - x, b, a);
  return byFraction(x, a, b);
}

function byFraction(x: number, a: number, b: number): number {
  let [fraction, above, below] = [1, 1, 0];
  for (let term = 1, change = 0; Math.abs(change - 1) > 1e-15 && term < 100_000; term++) {
    const m = Math.floor(term / 2);
    const factor = (x * (term % 2 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + term - 1) * (a + term));
    above = 1 + factor / above || 1e-300;
    below = 1 / (1 + factor * below || 1e-300);
    change = above * below;
    fraction *= change;
  }
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta(a, b)) / (a * fraction);
}

/** The chance that Student's t lies further than this from 0, on either side. */
export function tTails(t: number, degrees: number): number {
  return incompleteBeta(degrees / (degrees + t ** 2), degrees / 2, 0.5);
}

/** Student's 97.5th percentile, by Newton's method. The tails are convex, so it rises to it from the normal's. */
export function t95(degrees: number): number {
  const peak = Math.exp(-logBeta(degrees / 2, 0.5)) / Math.sqrt(degrees);
  let t = z95;
  for (let step = 1; step > 1e-10; t += step) {
    step = (tTails(t, degrees) - 0.05) / (2 * peak * (1 + t ** 2 / degrees) ** (-(degrees + 1) / 2));
  }
  return t;
}

/** The chance that a standard normal value is below `z`, to 14 decimals, by its series in odd powers. */
export function normalBelow(z: number): number {
  if (Math.abs(z) > 8) return z < 0 ? 0 : 1;
  let sum = 0;
  for (let term = z, odd = 3; Math.abs(term) > 1e-17; term *= z ** 2 / odd, odd += 2) sum += term;
  return Math.min(1, Math.max(0, 0.5 + (sum * Math.exp(-(z ** 2) / 2)) / Math.sqrt(2 * Math.PI)));
}
