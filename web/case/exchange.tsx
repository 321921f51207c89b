import type { JSX } from "preact";
import type { AttemptView, CasePage, Expectation } from "../../src/report/pages/case-page.ts";
import { Badge, StateIcon } from "../parts/badge.tsx";
import { Expected, Pane } from "../parts/panes.tsx";
import { Notice } from "../parts/states.tsx";
import { AnswerText, Code, Text } from "../parts/text.tsx";

const expectationWords = {
  required: { asks: "Must say", found: "said", missing: "not said" },
  forbidden: { asks: "Must not say", found: "said", missing: "not said" },
  source: { asks: "Source", found: "retrieved", missing: "not retrieved" },
} as const;

const finishes = { length: "the answer was cut off at the token limit", filtered: "the provider withheld the answer" };

/** The question, what was expected and what came, side by side. */
export function Exchange({ page, attempt }: { page: CasePage; attempt: AttemptView }): JSX.Element {
  const { answer, error, finish, reasoning, expectations } = attempt;
  return (
    <div class="card panes">
      <Pane title="Question">
        <Text text={page.question} />
      </Pane>
      <Expected {...page}>
        {expectations.length > 0 && <ul class="expectations">{expectations.map(expectationItem)}</ul>}
      </Expected>
      <Pane title="Answer">
        {answer && <AnswerText text={answer} />}
        {error !== undefined && (
          <>
            <Badge state="error">The target failed</Badge>
            <Code text={error} />
          </>
        )}
        {!answer && error === undefined && <p class="quiet">Not asked yet</p>}
        {finish && <Notice text={finishes[finish]} />}
        {reasoning && (
          <details>
            <summary>Reasoning, which is not scored</summary>
            <Code text={reasoning} />
          </details>
        )}
      </Pane>
    </div>
  );
}

function expectationItem({ kind, text, found }: Expectation, index: number): JSX.Element {
  const words = expectationWords[kind];
  const met = found !== (kind === "forbidden");
  return (
    <li key={index}>
      <StateIcon state={found === undefined ? "skipped" : met ? "passed" : "failed"} />
      <span>
        <span class="quiet">{words.asks}</span>{" "}
        {kind === "source" ? <code>{text}</code> : <mark class={kind}>{text}</mark>}
      </span>
      <small>{found !== undefined && (found ? words.found : words.missing)}</small>
    </li>
  );
}
