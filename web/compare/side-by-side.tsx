import type { JSX } from "preact";
import type { Metric } from "../../src/core/scorer.ts";
import type { TranscribedCase } from "../../src/viewer/compared-transcripts.ts";
import { formatScore } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { AnswerText, Text } from "../parts/text.tsx";
import { links } from "../route.ts";
import { Dialogue, Transcript, turnsAtFault } from "../transcript/transcript.tsx";

interface SideBySideProps {
  readonly runs: readonly [a: string, b: string];
  readonly compared: TranscribedCase;
  readonly scale?: Metric["scale"];
}

const notes = { identical: "The same answer", unlike: "Too unlike to mark" };

export function SideBySide({
  runs,
  compared: { id, change, move, question, sides, answers, transcripts },
  scale,
}: SideBySideProps): JSX.Element {
  return (
    <article class="card compared" aria-label={id}>
      <header>
        {change !== "other" && <Badge state={change} />}
        <h3 class="mono">{id}</h3>
        <small>{answers && notes[answers]}</small>
        {move && (
          <strong>
            {formatScore(move.a, scale)} → {formatScore(move.b, scale)}
          </strong>
        )}
        <Text text={question} />
      </header>
      <div class="panes">
        {sides.map(({ repeat, status, answer, reasons }, index) => (
          <section key={index}>
            <a class="row" href={links.case(runs[index] ?? "", id, { repeat: String(repeat) })}>
              <b class="side">{"AB"[index]}</b>
              {status !== "scored" && <Badge state={status} />}
              Open the case
            </a>
            {transcripts ? (
              <SideTranscript transcripts={transcripts} side={index} />
            ) : answer ? (
              <AnswerText text={answer} />
            ) : (
              <p class="quiet">No answer</p>
            )}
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

/** Both sides open on the same turns: those at fault in either, or else the first whose answers differ. */
function SideTranscript({
  transcripts,
  side,
}: Required<Pick<TranscribedCase, "transcripts">> & { side: number }): JSX.Element {
  const { turns = [], ending } = transcripts[side] ?? {};
  const [first] = turns;
  if (first && !first.number) return first.answer ? <Dialogue turn={first} /> : <p class="quiet">No answer</p>;
  const all = transcripts.flatMap((one) => one.turns);
  const wrong = transcripts.flatMap((one) => turnsAtFault(one.turns, one.failing));
  const differing = all.filter(({ answer }) => answer?.some(({ mark }) => mark)).slice(0, 1);
  const numbers = (wrong.length > 0 ? wrong : differing).map(({ number }) => number);
  return <Transcript turns={turns} open={turns.filter(({ number }) => numbers.includes(number))} ending={ending} />;
}
