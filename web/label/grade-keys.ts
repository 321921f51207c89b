import { useLayoutEffect, useState } from "preact/hooks";
import type { Grade } from "../../src/features/calibrate/grades.ts";
import type { LabelBatch } from "../../src/viewer/labelling.ts";
import { useKeys } from "../keys.ts";

type Scale = Pick<LabelBatch, "grades" | "anyNumber">;

/** Whether a grade can have several characters, so that none is given before Enter. From 0 to 1, it is a fraction. */
export function needsEnter({ grades, anyNumber }: Scale): boolean {
  return (anyNumber && grades.length <= 2) || grades.some(({ value }) => !/^\d$/.test(String(value)));
}

export function gradeTyped({ grades, anyNumber }: Scale, text: string): Grade | undefined {
  const value = /^-?\d*[.,]?\d+$/.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  const isWithin = grades.some((grade) => grade.value < value) && grades.some((grade) => grade.value > value);
  const between = anyNumber && isWithin ? { value, name: String(value) } : undefined;
  return grades.find((grade) => grade.value === value) ?? between;
}

/** A held key gives one grade, be it a grade's own or Enter on its button. */
function dropRepeat(event: KeyboardEvent): void {
  if (!event.repeat || !/^(\S|Enter)$/.test(event.key)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

interface Handlers {
  readonly onType: () => void;
  readonly onEnter: (text: string) => void;
}

/** Reads a grade from the keyboard. Gives what is typed so far, and a way to clear it. */
export function useGradeKeys(scale: Scale, { onType, onEnter }: Handlers): [typed: string, clear: () => void] {
  const [typed, setTyped] = useState("");
  const clear = (): void => setTyped("");
  const waits = needsEnter(scale);
  function type(sign: string): void {
    onType();
    if (waits) setTyped((before) => before + sign);
    else onEnter(sign);
  }
  // On a French keyboard, the key of 6 gives a hyphen.
  const minus = scale.grades.some(({ value }) => value < 0) ? "-" : "";
  const signs = [...`0123456789${waits ? `.,${minus}` : ""}`];
  const editing = { Enter: () => onEnter(typed), Backspace: () => setTyped(typed.slice(0, -1)), Escape: clear };
  useKeys({ ...Object.fromEntries(signs.map((sign) => [sign, () => type(sign)])), ...(typed ? editing : {}) });
  useLayoutEffect(() => {
    addEventListener("keydown", dropRepeat, { capture: true });
    return () => removeEventListener("keydown", dropRepeat, { capture: true });
  }, []);
  return [typed, clear];
}
