import type { JSX } from "preact";
import { count } from "../../src/core/wording.ts";
import type { RunLine } from "../../src/report/pages/run-page.ts";
import { number } from "../../src/report/phrases.ts";
import { capitalised, formatTime } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { links } from "../route.ts";

interface PickerProps {
  readonly side: "A" | "B";
  readonly runs: readonly RunLine[];
  readonly chosen?: RunLine;
  /** The settings that set its target apart from the other side's. */
  readonly setting?: string;
  readonly onChoose: (run: string) => void;
}

const errorsIn = ({ answers }: RunLine): string | false => answers.errors > 0 && count(answers.errors, "error");

function describe(line: RunLine): string {
  const { target, headline, state, partial, size, rescored, created, run } = line;
  const score = headline && `${headline.name} ${number(headline.mean, headline.scale)}`;
  return [
    target,
    score,
    capitalised(state),
    errorsIn(line),
    partial && size,
    rescored && "rescored",
    formatTime(created),
    run,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A list of runs by suite. A closed list cuts its text, so the chosen run is described in full beneath it. */
export function Picker({ side, runs, chosen, setting, onChoose }: PickerProps): JSX.Element {
  return (
    <section class="card picker" aria-label={`Side ${side}`}>
      <div class="choice">
        <b class="side">{side}</b>
        <select
          aria-label={`Run ${side}`}
          value={chosen?.run ?? ""}
          onChange={(event) => onChoose(event.currentTarget.value)}
        >
          {!chosen && <option value="">Choose a run</option>}
          {[...new Set(runs.map(({ suite }) => suite))].map((name) => (
            <optgroup key={name} label={name}>
              {runs
                .filter(({ suite }) => suite === name)
                .map((line) => (
                  <option key={line.run} value={line.run}>
                    {describe(line)}
                  </option>
                ))}
            </optgroup>
          ))}
        </select>
      </div>
      {chosen && <Chosen line={chosen} setting={setting} />}
    </section>
  );
}

function Chosen({ line, setting }: { line: RunLine; setting?: string }): JSX.Element {
  const { run, suite, state, target, headline, size, rescored, created } = line;
  const facts = [suite, setting, size, rescored && "rescored", formatTime(created)];
  return (
    <>
      <p class="row">
        <Badge state={state} />
        {headline && (
          <span>
            <span class="quiet">{headline.name}</span> <strong>{number(headline.mean, headline.scale)}</strong>
          </span>
        )}
        {errorsIn(line) && <span class="doubt">{errorsIn(line)}</span>}
        {target && <strong>{target}</strong>}
      </p>
      <ul class="inline">
        {facts.map((fact, index) => fact && <li key={index}>{fact}</li>)}
        <li>
          <a class="mono" href={links.run(run)} title="Open this run">
            {run}
          </a>
        </li>
      </ul>
    </>
  );
}
