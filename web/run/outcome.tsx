import type { JSX } from "preact";
import type { Usage } from "../../src/core/step.ts";
import { count, dollars, grouped } from "../../src/core/wording.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { duration, none, number } from "../../src/report/phrases.ts";
import { capitalised } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Card, Stat } from "../parts/layout.tsx";
import { Interval, Range } from "../parts/range.tsx";
import { Sentence } from "../parts/states.tsx";
import { links } from "../route.ts";
import { showCases } from "./place.ts";

const tokensOf = (usage: Usage): string => `${grouped(usage.inputTokens)} in, ${grouped(usage.outputTokens)} out`;

export function Headline({
  page: { headline, latency, usage, seconds, answers, state, unit, turns },
}: {
  page: RunPage;
}): JSX.Element {
  return (
    <section class="card headline" aria-label="Headline">
      {headline && (
        <div class="lead">
          <h2>{headline.name}</h2>
          <p>
            <strong>{number(headline.mean, headline.scale)}</strong>
            <span>
              <Interval figure={headline} />
              <small>
                95% interval, on {count(headline.cases, "case")}
                {headline.errors > 0 && `, with ${count(headline.errors, "error")}`}
              </small>
            </span>
          </p>
          <Range {...headline} />
          <div class="ends" aria-hidden="true">
            <span>{headline.scale[0]}</span>
            <span>{headline.scale[1]}</span>
          </div>
        </div>
      )}
      <div class="stats">
        <Stat label={`${capitalised(unit)}s`} value={grouped(answers.total)} note={count(answers.errors, "error")} />
        <Stat
          label={unit === "conversation" || turns.length > 0 ? "Median latency per turn" : "Median latency"}
          value={duration(latency.p50)}
          note={latency.p95 === null ? "not measured" : `p95 ${duration(latency.p95)}`}
        />
        <Stat
          label="Cost"
          value={usage.cost === null ? none : dollars(usage.cost)}
          note={usage.inputTokens > 0 ? tokensOf(usage) : "no tokens counted"}
        />
        {usage.user && (
          <Stat
            label="Of it, the simulated user"
            value={usage.user.cost === null ? none : dollars(usage.user.cost)}
            note={tokensOf(usage.user)}
          />
        )}
        <Stat label="Wall time" value={seconds > 0 ? duration(seconds) : none} note={state === "running" && "so far"} />
      </div>
    </section>
  );
}

export function Gates({ page: { run, gates, verdict, state, answers, partial } }: { page: RunPage }): JSX.Element {
  const running = state === "running";
  return (
    <Card title="Gates">
      <div class="verdict" role="status">
        <Sentence text={verdict} />
        {answers.pending > 0 && <progress max={answers.total} value={answers.total - answers.pending} />}
      </div>
      <ul class="gates">
        {gates.map(({ rule, value, status, reason, cases }, index) => (
          <li key={index}>
            <Badge state={running && status === "inconclusive" ? "pending" : status} />
            <span>{rule}</span>
            <strong>{value}</strong>
            {reason && !running && <small>{reason}</small>}
            {cases && !(running && status === "inconclusive") && (
              <a href={links.run(run, cases.query)} onClick={showCases}>
                Show the cases {cases.which}
              </a>
            )}
          </li>
        ))}
      </ul>
      {gates.length === 0 && !partial && (
        <footer>
          <span>
            <Sentence text="Under `gates`, a suite sets the scores that a run must reach." />
          </span>
        </footer>
      )}
    </Card>
  );
}
