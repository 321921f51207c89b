import { Fragment, type JSX } from "preact";
import type { BlindAnswer } from "../../src/features/calibrate/sample.ts";
import { turnsIn } from "../../src/report/pages/turn-view.ts";
import { Badge } from "../parts/badge.tsx";
import { Expected, Pane } from "../parts/panes.tsx";
import { AnswerText, Text } from "../parts/text.tsx";
import { Transcript } from "../transcript/transcript.tsx";

const besides = [
  ["requirements", "What the case requires"],
  ["retrieved_documents", "Documents retrieved"],
  ["cited_documents", "Documents cited"],
  ["also_said", "The assistant also said"],
] as const;

export function BlindAnswerCard({ answer }: { answer: BlindAnswer }): JSX.Element {
  const expected = (
    <Expected {...answer}>
      {besides.map(
        ([field, title]) =>
          answer[field] && (
            <Fragment key={field}>
              <h3>{title}</h3>
              <Text text={answer[field]} />
            </Fragment>
          ),
      )}
      {answer.retrieved && (
        <details>
          <summary>Retrieved passages</summary>
          <Text text={answer.retrieved} />
        </details>
      )}
    </Expected>
  );
  if (answer.transcript) {
    const turns = turnsIn(answer.transcript);
    const { whole } = answer;
    return (
      <div class="card panes sheet">
        {whole?.goal && (
          <Pane title="The user's goal">
            <Text text={whole.goal} />
          </Pane>
        )}
        {expected}
        <Pane title="Transcript">
          <Badge state="scored">{whole ? "Grade the whole conversation" : "Grade the last answer"}</Badge>
          <Transcript turns={turns} open={whole ? turns : turns.slice(-3)} />
        </Pane>
      </div>
    );
  }
  return (
    <div class="card panes sheet">
      <Pane title="Question">
        <Text text={answer.input} />
      </Pane>
      {expected}
      <Pane title="Answer">
        <AnswerText text={[{ text: answer.answer }]} />
      </Pane>
    </div>
  );
}
