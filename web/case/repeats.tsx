import type { JSX } from "preact";
import { grouped } from "../../src/core/wording.ts";
import type { AttemptView } from "../../src/report/pages/case-page.ts";
import { capitalised } from "../format.ts";
import { useKeys } from "../keys.ts";
import { StateIcon } from "../parts/badge.tsx";
import { Select } from "../parts/choice.tsx";
import { Stepper } from "../parts/layout.tsx";
import { type Params, replace } from "../route.ts";

interface RepeatsProps {
  readonly attempts: readonly AttemptView[];
  readonly shown: AttemptView;
  readonly link: (repeat: number) => string;
}

const mostTabs = 8;
const statuses = ["failed", "error", "pending", "passed", "scored"] as const;

const nameOf = ({ reasked, repeat }: AttemptView): string => `${reasked ? "Re-ask" : "Repeat"} ${repeat}`;

const hasError = ({ error, scores }: AttemptView): boolean =>
  error !== undefined || scores.some(({ mark }) => mark.status === "error");

/** The repeat that the address names, or else the one that the list showed. From a list of errors, one that has an error. */
export function attemptToShow(attempts: readonly AttemptView[], { repeat, error }: Params): AttemptView | undefined {
  const planned = attempts.filter(({ reasked }) => !reasked);
  return (
    attempts.find((one) => String(one.repeat) === repeat) ??
    planned.find((one) => error && hasError(one)) ??
    planned.find(({ diagnosis }) => diagnosis) ??
    planned.find(hasError) ??
    planned.find(({ answer, conversation }) => answer ?? conversation?.turns.length) ??
    attempts[0]
  );
}

/** A tab for each of a few repeats. Many get a list, and a tab for each status, which leads to the next that has it. */
export function Repeats({ attempts, shown, link }: RepeatsProps): JSX.Element {
  const at = attempts.indexOf(shown);
  const coming = [...attempts.slice(at + 1), ...attempts.slice(0, at + 1)];
  const show = (one: AttemptView | undefined): unknown => one && replace(link(one.repeat));
  useKeys({
    r: () => show(coming[0]),
    f: () => show(coming.find((one) => one.diagnosis ?? hasError(one))),
  });
  if (attempts.length <= mostTabs) {
    return (
      <nav class="tabs" aria-label="Repeats">
        {attempts.map((one) => (
          <a key={one.repeat} href={link(one.repeat)} aria-current={one === shown}>
            <StateIcon state={one.status} />
            {nameOf(one)}
          </a>
        ))}
      </nav>
    );
  }
  const [previous, next] = [attempts[at - 1], attempts[at + 1]].map((one) => one && link(one.repeat));
  return (
    <div class="repeats">
      <nav class="tabs" aria-label="Repeats">
        {statuses.map((status) => {
          const having = coming.filter((one) => one.status === status);
          return (
            having[0] && (
              <a
                key={status}
                href={link(having[0].repeat)}
                aria-current={status === shown.status}
                title="Show the next"
              >
                <StateIcon state={status} />
                {capitalised(status)} <small>{grouped(having.length)}</small>
              </a>
            )
          );
        })}
      </nav>
      <Select
        label="Repeat"
        value={String(shown.repeat)}
        options={attempts.map((one) => [String(one.repeat), `${nameOf(one)}: ${one.status}`] as const)}
        onChoose={(repeat) => replace(link(Number(repeat)))}
      />
      <Stepper noun="repeat" at={at + 1} of={attempts.length} previous={previous} next={next} />
    </div>
  );
}
