import type { ComponentChildren, JSX } from "preact";
import { count, grouped } from "../../src/core/wording.ts";
import type { LeaderboardPage } from "../../src/features/compare/leaderboard-page.ts";
import { signed, signedInterval } from "../../src/report/numerals.ts";
import { Conclusion } from "../compare/conclusion.tsx";
import { useView } from "../data.ts";
import { isReport } from "../embedded.ts";
import { Badge, type State } from "../parts/badge.tsx";
import { Select } from "../parts/choice.tsx";
import { Card, Facts, Heading } from "../parts/layout.tsx";
import { Range } from "../parts/range.tsx";
import { Loaded, Sentence } from "../parts/states.tsx";
import { go, links, type Params } from "../route.ts";
import { NextSteps } from "../run/next-steps.tsx";
import { RankTable } from "./rank-table.tsx";
import { Scatter } from "./scatter.tsx";

export function ExperimentView({ id, params: { metric } }: { id: string; params: Params }): JSX.Element {
  const view = useView("experiment", { id, metric }, { after: ({ running }) => (running ? 2000 : 5000) });
  return (
    <Loaded view={view}>
      {(page) => (
        <Experiment page={page} badge={page.running && <Badge state="running" />}>
          {page.metrics.length > 1 && (
            <Select
              label="Metric"
              value={page.headline}
              options={page.metrics}
              onChoose={(metric) => go(links.experiment(id, { metric }))}
            />
          )}
        </Experiment>
      )}
    </Loaded>
  );
}

interface ExperimentProps {
  readonly page: LeaderboardPage;
  readonly badge?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Experiment({ page, badge, children }: ExperimentProps): JSX.Element {
  const { suite, experiment, rows, noun, cases, isRanked, plots, effects, facts } = page;
  return (
    <>
      <Heading
        title={suite}
        trail={isReport ? [] : [["Runs", links.runs()]]}
        badge={badge}
        facts={[
          count(rows.length, noun),
          isRanked && count(cases, "case"),
          experiment && <code key="id">{experiment.id}</code>,
        ]}
      >
        {children}
      </Heading>
      <Conclusion state={stateOf(page)} sentences={page.sentences} />
      <NextSteps page={page} />
      <Card title={isRanked ? "Leaderboard" : "Runs"}>
        <RankTable page={page} />
        <Notes notes={page.notes} />
      </Card>
      {plots.length > 0 && (
        <Card title="Cost and latency">
          <div class="plots">
            {plots.map((plot) => (
              <Scatter key={plot.title} plot={plot} page={page} />
            ))}
          </div>
          <Notes
            notes={[
              "Numbers are rows of the leaderboard, and bars 95% intervals. Coloured points are unbeaten; hollow ones did not pass.",
              ...page.plotNotes,
            ]}
          />
        </Card>
      )}
      {effects.length > 0 && (
        <Card title="Effects" aside={`on ${page.headline}, averaged over the other factors`}>
          <Effects page={page} />
          <Notes notes={page.effectNotes} />
        </Card>
      )}
      {facts.length > 0 && (
        <Card title="Details">
          <Facts facts={facts} />
        </Card>
      )}
    </>
  );
}

function stateOf({ recommendation: { ship, leaders, undecided }, rows, isRanked }: LeaderboardPage): State {
  if (ship !== null) return "passed";
  if (leaders.length > 0 && undecided.length === 0) return "skipped";
  return isRanked && rows.every(({ status }) => status === "failed") ? "failed" : "inconclusive";
}

export function Notes({ notes }: { notes: readonly string[] }): JSX.Element | null {
  if (notes.length === 0) return null;
  return (
    <footer class="notes">
      {notes.map((note) => (
        <p key={note}>
          <Sentence text={note} />
        </p>
      ))}
    </footer>
  );
}

function Effects({ page: { effects, scale } }: { page: LeaderboardPage }): JSX.Element {
  const reach = Math.max(...effects.flatMap(({ low, high }) => [-low, high]));
  return (
    <div class="scroller">
      <table class="data compact ranks">
        <thead>
          <tr>
            <th>Factor</th>
            <th class="figure">Change</th>
            <th colSpan={2}>95% interval</th>
            <th class="figure">Adjusted p</th>
            <th class="figure">Cases</th>
          </tr>
        </thead>
        <tbody>
          {effects.map((effect) => (
            <tr key={effect.change}>
              <th scope="row">
                {effect.change}
                {effect.interactions.length > 0 && (
                  <small class="doubt">* depends on {effect.interactions.map(({ factor }) => factor).join(", ")}</small>
                )}
              </th>
              <td class="figure" data-label="Change">
                <strong>{signed(effect.difference, scale)}</strong>
              </td>
              <td class="plot">
                <Range {...effect} zero mean={effect.difference} scale={[-reach, reach]} />
              </td>
              <td class="interval" data-label="95% interval">
                {signedInterval(effect, scale)}
                {effect.rough && " ~"}
              </td>
              <td class="figure" data-label="Adjusted p">
                {effect.chance}
              </td>
              <td class="figure" data-label="Cases">
                {grouped(effect.cases)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
