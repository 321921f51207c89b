import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../src/core/wording.ts";
import type { LabelledFigures } from "../../src/features/calibrate/calibration.ts";
import * as say from "../../src/features/calibrate/phrases.ts";
import { useView } from "../data.ts";
import { formatScore } from "../format.ts";
import { Card, Facts } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { FiguresTable } from "../parts/table.tsx";
import { Excerpt } from "../parts/text.tsx";
import { links } from "../route.ts";
import { Confusion } from "./confusion.tsx";

interface AgreementProps {
  readonly run: string;
  readonly metric: string;
  readonly rater: string;
  /** The address of the next batch. */
  readonly more?: string;
}

export function Agreement({ run, metric, rater, more }: AgreementProps): JSX.Element {
  const [overall, setOverall] = useState<string>();
  return (
    <Loaded view={useView("agreement", { run, metric, rater, overall }, { fresh: true })}>
      {({ corrected, ...calibration }) => (
        <>
          <section class="card conclusion" aria-label="Agreement">
            <div class="row spread">
              <h2>Your agreement, from {say.describeLabels(calibration)}</h2>
              {more && (
                <a class="button primary" href={more}>
                  Label the next batch
                </a>
              )}
            </div>
            {say.calibrationVerdict(calibration).map((sentence) => (
              <p key={sentence}>{sentence}</p>
            ))}
            <p class="quiet">Only your own labels count here. The command below reads every rater's.</p>
          </section>
          <div class="pair">
            <Card title="Measures">
              <FiguresTable {...say.measureTable(calibration)} />
            </Card>
            <Card title="Grades">
              <Confusion {...calibration.confusion} />
            </Card>
          </div>
          <div class="pair">
            <Card title="Corrected score">
              {corrected ? (
                <FiguresTable {...say.correctedTable({ ...calibration, corrected })} />
              ) : (
                <div class="withheld">
                  <p>
                    It shows the judge's mean over the run, with {count(calibration.unlabelled, "case")} that you have
                    yet to label. Look once you have stopped labelling.
                  </p>
                  <button type="button" class="button" onClick={() => setOverall("yes")}>
                    Show the corrected score
                  </button>
                </div>
              )}
              <footer>{say.correctedNote}</footer>
            </Card>
            <Card title="Biases">
              <Facts facts={say.describeCalibration(calibration).filter(([name]) => name !== "Ceiling")} />
            </Card>
          </div>
          {calibration.disagreements.length > 0 && <Disagreements {...calibration} run={run} />}
        </>
      )}
    </Loaded>
  );
}

function Disagreements({ run, disagreements, scale }: LabelledFigures): JSX.Element {
  return (
    <Card title="Widest disagreements">
      <div class="scroller">
        <table class="data cases">
          <thead>
            <tr>
              <th>Case</th>
              <th>Question and the judge's reason</th>
              <th class="figure">You</th>
              <th class="figure">Judge</th>
            </tr>
          </thead>
          <tbody>
            {disagreements.map(({ id, repeat, input, reason, people, judge }) => (
              <tr key={`${id} ${repeat}`}>
                <th scope="row">
                  <a class="whole-row mono" href={links.case(run, id, { repeat: String(repeat) })}>
                    {id}
                  </a>
                </th>
                <td class="texts">
                  <Excerpt text={input} />
                  {reason && <Excerpt quiet text={reason} />}
                </td>
                <td class="figure" data-label="You">
                  {formatScore(people, scale)}
                </td>
                <td class="figure" data-label="Judge">
                  {formatScore(judge, scale)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
