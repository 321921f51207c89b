import type { JSX } from "preact";
import { grouped } from "../../src/core/wording.ts";
import { kindWords, lockIntro } from "../../src/report/change.ts";
import type { ChangeView, Regression } from "../../src/report/pages/change-view.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import type { ChangeKind } from "../../src/results/change.ts";
import { embedded } from "../embedded.ts";
import { capitalised } from "../format.ts";
import { Badge, type State } from "../parts/badge.tsx";
import { Command } from "../parts/command.tsx";
import { Disclosure } from "../parts/layout.tsx";
import { AnswerText, Text } from "../parts/text.tsx";
import { links } from "../route.ts";

const states: Readonly<Record<ChangeKind, State>> = {
  regressed: "regressed",
  new: "failed",
  failing: "failed",
  error: "error",
  unstable: "unstable",
  fixed: "fixed",
  known: "known",
};

export function Change({ page: { run, change } }: { page: RunPage }): JSX.Element | null {
  if (change === undefined) return null;
  const { baseline, title, regressions, groups, lock } = change;
  return (
    <section class="card change" aria-label="What changed">
      <header>
        <h2>{title}</h2>
        {baseline && <div class="aside">since {baseline}</div>}
      </header>
      {regressions.map((regression) => (
        <Regressed key={regression.id} run={run} regression={regression} />
      ))}
      {groups.map((group) => (
        <Group key={group.kind} run={run} group={group} lock={group.kind === "fixed" ? lock : undefined} />
      ))}
    </section>
  );
}

function Regressed({ run, regression }: { run: string; regression: Regression }): JSX.Element {
  const { id, repeat, text, part, question, before, answer, why } = regression;
  return (
    <article aria-label={id}>
      <div class="row">
        <Badge state="regressed" />
        <a class="mono" href={links.case(run, id, { repeat: String(repeat) })}>
          {id}
        </a>
        <span class="quiet">{[capitalised(text), part].filter(Boolean).join(", ")}</span>
      </div>
      {question && <Text text={question} />}
      <div class="answers">
        {before && (
          <section aria-label="Before">
            <h3>{embedded ? "Before" : <a href={links.case(before.run, id)}>Before</a>}</h3>
            <AnswerText text={[{ text: before.answer }]} />
          </section>
        )}
        <section aria-label="Now">
          <h3>Now</h3>
          <AnswerText text={[{ text: answer }]} />
          {why.length > 0 && <small>{why.join("\n")}</small>}
        </section>
      </div>
    </article>
  );
}

interface GroupProps {
  readonly run: string;
  readonly group: ChangeView["groups"][number];
  readonly lock?: string;
}

/** Old failures are folded. */
function Group({ run, group: { kind, lines, more }, lock }: GroupProps): JSX.Element {
  const title = (
    <Badge state={states[kind]}>
      {grouped(lines.length + more)} {kind === "regressed" && "more "}
      {kindWords[kind]}
    </Badge>
  );
  return (
    <Disclosure summary={title} open={kind !== "known"}>
      {() => (
        <>
          <ul>
            {lines.map(({ id, repeat, text }) => (
              <li key={id}>
                <a class="mono" href={links.case(run, id, { repeat: String(repeat) })}>
                  {id}
                </a>{" "}
                {text}
              </li>
            ))}
            {more > 0 && <li class="quiet">and {grouped(more)} more</li>}
          </ul>
          {lock && (
            <>
              <p>{lockIntro}:</p>
              <Command text={lock} />
            </>
          )}
        </>
      )}
    </Disclosure>
  );
}
