import type { JSX } from "preact";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { isReport } from "../embedded.ts";
import { Command } from "../parts/command.tsx";
import { Card } from "../parts/layout.tsx";

export function NextSteps({
  page: { nextSteps = [] },
}: {
  page: Partial<Pick<RunPage, "nextSteps">>;
}): JSX.Element | null {
  if (nextSteps.length === 0) return null;
  return (
    <Card
      title="What to do next"
      aside={`in the folder where ${isReport ? "this report was made" : "the viewer was started"}`}
    >
      <ol class="list">
        {nextSteps.map(({ purpose, command }) => (
          <li key={command}>
            <p>{purpose}:</p>
            <Command text={command} />
          </li>
        ))}
      </ol>
    </Card>
  );
}
