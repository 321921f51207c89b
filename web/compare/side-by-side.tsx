import type { JSX } from "preact";
import type { Metric } from "../../src/core/scorer.ts";
import type { ComparedCase } from "../../src/viewer/compare.ts";
import { formatScore } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { AnswerText, Excerpt, Text } from "../parts/text.tsx";
import { links } from "../route.ts";

interface SideBySideProps {
  readonly runs: readonly [a: string, b: string];
  readonly compared: ComparedCase;
  readonly scale?: Metric["scale"];
}

const notes = { identical: "The same answer", unlike: "Too unlike to mark" };

export function SideBySide({
  runs,
  compared: { id, change, move, question, sides, answers },
  scale,
}: SideBySideProps): JSX.Element {
  return (
    <article class="card compared" aria-label={id}>
      <header>
        {change !== "other" && <Badge state={change} />}
        <h3 class="mono">{id}</h3>
        <Excerpt text={question} />
        <small>{answers && notes[answers]}</small>
        {move && (
          <strong>
            {formatScore(move.a, scale)} → {formatScore(move.b, scale)}
          </strong>
        )}
      </header>
      <div class="panes">
        {sides.map(({ repeat, status, answer, reasons }, index) => (
          <section key={index}>
            <a class="row" href={links.case(runs[index] ?? "", id, { repeat: String(repeat) })}>
              <b class="side">{"AB"[index]}</b>
              {status !== "scored" && <Badge state={status} />}
              Open the case
            </a>
            {answer ? <AnswerText text={answer} /> : <p class="quiet">No answer</p>}
            {reasons.length > 0 && (
              <div class="reasons">
                <Text text={reasons.join("\n")} />
              </div>
            )}
          </section>
        ))}
      </div>
    </article>
  );
}
