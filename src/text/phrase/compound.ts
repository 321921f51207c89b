import { decimal, quotient } from "./decimal.ts";
import { type CasedText, type Magnitude, numberOpening, readMagnitude } from "./magnitude.ts";
import { matchAt } from "./pattern.ts";

const opening = new RegExp(numberOpening.source, "y");
const link = / ?\(|分の|€(?=\d\d(?![\d€%]|[.,]\d))/y;
/** In 30分の1回, 分 counts minutes. */
const counter = /[回本日人名つ件枠円分秒コセ]/;

/** A magnitude with the second one that completes it: `thirty (30)`, `12€50`, 4分の3. */
export function compounded(source: CasedText, first: Magnitude): Magnitude {
  const { text } = source;
  const joint = matchAt(link, text, first.end)?.[0];
  const found = joint && matchAt(opening, text, first.end + joint.length);
  if (!found) return first;
  const second = readMagnitude(source, found.index, found[0]);
  const both = { start: first.start, end: second.end, lookalikes: [first.value, second.value] };
  if (joint === "€") {
    return /^\d+$/.test(first.value)
      ? { ...both, value: decimal(`${first.value}.${text.slice(found.index, found.index + 2)}`), unit: "€" }
      : first;
  }
  if (joint === "分の") {
    const [above, below] = [Number(second.value), Number(first.value)];
    return above > 0 && below > 1 && !counter.test(text.charAt(second.end))
      ? { ...both, value: quotient(above, below) }
      : first;
  }
  const isSpeltOnce = /[a-z]/.test(text.charAt(first.start)) !== /[a-z]/.test(text.charAt(second.start));
  return isSpeltOnce && first.value === second.value && text[second.end] === ")"
    ? { ...first, end: second.end + 1 }
    : first;
}
