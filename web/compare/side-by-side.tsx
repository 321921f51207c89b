import type { JSX } from "preact";
import type { Metric } from "../../src/core/scorer.ts";
import type { ComparedCase } from "../../src/viewer/compare.ts";
import { Badge } from "../parts/badge.tsx";
import { Excerpt, Prose, Text } from "../parts/text.tsx";
import { links } from "../route.ts";
import { brief } from "../words.ts";

interface Props {
  readonly runs: readonly [a: string, b: string];
  readonly compared: ComparedCase;
  readonly scale?: Metric["scale"];
}

const notes = { identical: "The same answer", unlike: "Too unlike to mark" };

export function SideBySide({
  runs,
  compared: { id, change, move, question, sides, answers },
  scale,
}: Props): JSX.Element {
  return (
    <article class="card compared" aria-label={id}>
      <header>
        {change !== "other" && <Badge state={change} />}
        <h3 class="mono">{id}</h3>
        <Excerpt text={question} />
        <small>{answers && notes[answers]}</small>
        {move && (
          <strong>
            {brief(move.a, scale)} → {brief(move.b, scale)}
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
            {answer ? <Prose text={answer} /> : <p class="quiet">No answer</p>}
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
