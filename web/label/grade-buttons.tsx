import type { JSX } from "preact";
import type { Grade } from "../../src/features/calibrate/grades.ts";
import { capitalised } from "../format.ts";

interface GradeButtonsProps {
  readonly grades: readonly Grade[];
  readonly given?: number;
  /** While it is not, a press is still reported. */
  readonly ready: boolean;
  /** `again` is set for the second half of a double click. */
  readonly onGive: (grade: Grade, again: boolean) => void;
}

export function GradeButtons({ grades, given, ready, onGive }: GradeButtonsProps): JSX.Element {
  return (
    <fieldset class="row grades" aria-label="Grade">
      {grades.map((grade) => (
        <button
          key={grade.value}
          type="button"
          class="button"
          aria-pressed={given === grade.value}
          aria-disabled={!ready}
          // With the focus, the button would take the Space that is pressed to scroll.
          onMouseDown={(event) => event.preventDefault()}
          onClick={({ detail }) => onGive(grade, detail > 1)}
        >
          {capitalised(grade.name)}
          {grade.name !== String(grade.value) && <kbd>{grade.value}</kbd>}
        </button>
      ))}
    </fieldset>
  );
}
