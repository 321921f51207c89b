import type { JSX } from "preact";
import { clip } from "../../src/core/wording.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { describeStep } from "../../src/report/phrases.ts";
import { otherErrors } from "../../src/results/case-query.ts";
import { escapeBidi } from "../format.ts";
import type { Params } from "../route.ts";

interface CaseGroupProps {
  readonly page: RunPage;
  readonly params: Params;
  readonly link: (change: Params) => string;
}

/** Says which gate or error the list is narrowed to. */
export function CaseGroup({ page, params: { gate, error }, link }: CaseGroupProps): JSX.Element | null {
  if (!gate && !error) return null;
  const texts = [gate && describeGateCases(page, gate), error && describeErrorCases(page, error)];
  return (
    <p class="case-group">
      <span>{escapeBidi(texts.filter(Boolean).join("; "))}</span>
      <a href={link({ gate: undefined, error: undefined, sort: undefined })}>Show all cases</a>
    </p>
  );
}

function describeGateCases({ gates }: RunPage, number: string): string {
  const gate = gates[Number(number) - 1];
  if (gate === undefined) return `This run has no gate ${number}`;
  return `Gate ${gate.rule}: ${gate.cases ? `the cases ${gate.cases.which}` : "no case holds it back"}`;
}

function describeErrorCases({ errors }: RunPage, number: string): string {
  if (number === otherErrors) return "The cases whose errors are not listed above";
  const group = errors[Number(number) - 1];
  if (group === undefined) return `This run has no error ${number}`;
  return `The cases with this error of the ${describeStep(group.step)}: ${clip(group.message, 160)}`;
}
