import type { JSX } from "preact";
import { count, grouped } from "../../src/core/wording.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { describeStep } from "../../src/report/phrases.ts";
import { otherErrors } from "../../src/results/case-query.ts";
import { capitalised, percentAlong } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/layout.tsx";
import { Code } from "../parts/text.tsx";
import { links } from "../route.ts";
import { FilterLink } from "./cases.tsx";
import { showCases } from "./place.ts";

export function Diagnoses({ page: { run, diagnoses } }: { page: RunPage }): JSX.Element | null {
  const [commonest] = diagnoses;
  if (commonest === undefined) return null;
  return (
    <Card title="Diagnoses" aside="cases">
      <div class="scroller">
        <table class="data compact">
          <tbody>
            {diagnoses.map(({ key, text, cases }) => (
              <tr key={key}>
                <th scope="row">
                  <FilterLink run={run} filter={{ diagnosis: key }} text={capitalised(text)} />
                </th>
                <td class="plot">
                  <span
                    class={key === "error" ? "bar doubt" : "bar bad"}
                    style={{ width: percentAlong(cases, [0, commonest.cases]) }}
                  />
                </td>
                <td class="figure narrow">
                  <strong>{grouped(cases)}</strong>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

export function Errors({ page: { run, errors, otherErrors: unlisted } }: { page: RunPage }): JSX.Element | null {
  if (errors.length === 0) return null;
  return (
    <Card title="Errors" aside={errors.length > 1 && `${unlisted ? "the first " : ""}${errors.length} kinds`}>
      <ul class="list capped">
        {errors.map(({ step, message, count: times, cases, ids }, index) => (
          <li key={index}>
            <div class="row">
              <Badge state="error">{count(times, "error")}</Badge>
              <strong>{describeStep(step)}</strong>
              {ids.map((id) => (
                <a key={id} class="mono" href={links.case(run, id, { error: String(index + 1) })}>
                  {id}
                </a>
              ))}
              {cases > ids.length && (
                <a href={links.run(run, { error: String(index + 1) })} onClick={showCases}>
                  and {count(cases - ids.length, "more case")}
                </a>
              )}
            </div>
            <Code text={message} />
          </li>
        ))}
      </ul>
      {unlisted && (
        <footer>
          <a href={links.run(run, { error: otherErrors })} onClick={showCases}>
            {count(unlisted, "more error")}, not of these kinds: show the cases
          </a>
        </footer>
      )}
    </Card>
  );
}
