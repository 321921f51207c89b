/**
 * The one spelling of a decimal times a power of ten: `1.50` and 3 give `1500`. It works on text, since a float cannot
 * tell two long integers apart.
 */
export function decimal(digits: string, exponent = 0): string {
  const [whole = "", fraction = ""] = digits.split(".");
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return "0";
  let last = all.length;
  while (all[last - 1] === "0") last--;
  const [significant, point] = [all.slice(first, last), whole.length - first + exponent];
  if (Math.abs(point) > 100) return `0.${significant}e${point}`;
  if (point <= 0) return `0.${"0".repeat(-point)}${significant}`;
  if (point >= significant.length) return significant.padEnd(point, "0");
  return `${significant.slice(0, point)}.${significant.slice(point)}`;
}

/** The value of a fraction, to the digits that a float is sure of. */
export function quotient(numerator: number, denominator: number): string {
  const [digits = "", exponent] = (numerator / denominator).toExponential(13).split("e");
  return decimal(digits, Number(exponent));
}
