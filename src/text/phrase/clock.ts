import { matchAt } from "./pattern.ts";

export interface ClockTime {
  /** Since midnight. */
  readonly minutes: number;
  readonly end: number;
}

const clock =
  /(?<!\d[:.,]?)(?<=(午前|午後)?)([01]?\d|2[0-3])(?::([0-5]\d)(?!:\d)| ?h(?: ?([0-5]\d)|\b)| heures? ([0-5]\d)|時(?!間)(?:([0-5]?\d)分|(半))?|(?:\.([0-5]\d))?(?= ?[ap]\.?m\b))(?!\d)(?: ?([ap])(?:m\b|\.m\b\.?))?/y;

/** The time of day that starts here in folded text: `17:30`, `17h30`, `5:30 p.m.`, 午後5時半. */
export function readClock(text: string, at: number): ClockTime | undefined {
  const found = matchAt(clock, text, at);
  if (!found) return undefined;
  const [spelling, before, hours, ...rest] = found;
  const [half, minutes] = [before ?? rest.pop(), rest.find(Boolean) ?? 0];
  const hour = half ? (Number(hours) % 12) + (half === "p" || half === "午後" ? 12 : 0) : Number(hours);
  return { minutes: hour * 60 + (minutes === "半" ? 30 : Number(minutes)), end: at + spelling.length };
}
