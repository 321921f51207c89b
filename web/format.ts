import { number } from "../src/report/phrases.ts";

const dateAndTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const formatTime = (time: string): string => dateAndTime.format(new Date(time));

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Told that a text is Japanese, a browser picks Japanese forms of kanji and breaks lines by Japanese rules. */
export const languageOf = (text: string): string | undefined => (/[ぁ-ヿ]/.test(text) ? "ja" : undefined);

/** Where a value lies between two ends, as a CSS length. */
export function percentAlong(value: number, [min, max]: readonly [number, number]): string {
  return `${max > min ? (100 * (value - min)) / (max - min) : 0}%`;
}

/** A case's score: a whole one needs no decimals. */
export function formatScore(score: number, scale?: readonly [number, number]): string {
  return Number.isInteger(score) ? String(score) : number(score, scale);
}

/** A direction override would make a text read otherwise than it was scored, so it is shown and not obeyed. */
export function escapeBidi(text: string): string {
  return text.replaceAll("\u202d", "\\u202d").replaceAll("\u202e", "\\u202e");
}
