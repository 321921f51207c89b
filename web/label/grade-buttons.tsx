import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Grade } from "../../src/features/calibrate/grades.ts";
import { capitalised } from "../format.ts";
import { useKeys } from "../keys.ts";

interface GradeButtonsProps {
  readonly grades: readonly Grade[];
  readonly given?: number;
  /** While it is not, a press is still reported. */
  readonly ready: boolean;
  readonly onGive: (grade: Grade) => void;
}

/** A grade's key is its own digit where it can be: 0 and 1 for fail and pass, 1 to 5 on such a scale. */
export function keysOf(grades: readonly Grade[]): string[] {
  const digits = grades.every(({ value }) => /^\d$/.test(String(value)));
  const first = grades.length > 9 && grades[0]?.value === 0 ? 0 : 1;
  return grades.map(({ value }, index) => (digits ? value : first + index).toString(36));
}

/** A held key gives one grade, be it a grade's own or Enter on its button. */
function dropRepeat(event: KeyboardEvent): void {
  if (!event.repeat || !/^(\S|Enter)$/.test(event.key)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function GradeButtons({ grades, given, ready, onGive }: GradeButtonsProps): JSX.Element {
  const keys = keysOf(grades);
  useKeys(Object.fromEntries(grades.map((grade, index) => [keys[index], () => onGive(grade)])));
  useLayoutEffect(() => {
    addEventListener("keydown", dropRepeat, { capture: true });
    return () => removeEventListener("keydown", dropRepeat, { capture: true });
  }, []);
  return (
    <fieldset class="row grades" aria-label="Grade">
      {grades.map((grade, index) => (
        <button
          key={grade.value}
          type="button"
          class="button"
          aria-pressed={given === grade.value}
          aria-disabled={!ready}
          aria-keyshortcuts={keys[index]}
          onClick={({ detail }) => detail < 2 && onGive(grade)}
        >
          {capitalised(grade.name)}
          {grade.name !== keys[index] && <kbd>{keys[index]}</kbd>}
        </button>
      ))}
    </fieldset>
  );
}
