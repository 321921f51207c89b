import type { JSX } from "preact";
import { useRun } from "../data.ts";
import { embedded } from "../embedded.ts";
import { formatTime } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";
import { Card, Facts, Heading } from "../parts/layout.tsx";
import { Loaded, Notice } from "../parts/states.tsx";
import { links, type Params } from "../route.ts";
import { Cases } from "./cases.tsx";
import { Change } from "./change.tsx";
import { Distributions } from "./distributions.tsx";
import { Diagnoses, Errors } from "./failures.tsx";
import { Categories, Metrics, Tries, Turns } from "./figures.tsx";
import { NextSteps } from "./next-steps.tsx";
import { Gates, Headline } from "./outcome.tsx";
import { showCases } from "./place.ts";

export function RunView({ run, params }: { run: string; params: Params }): JSX.Element {
  const view = useRun(run);
  return (
    <Loaded view={view}>
      {(page) => (
        <>
          <Heading
            title={page.suite}
            trail={embedded ? [] : [["Runs", links.runs()]]}
            badge={<Badge state={page.state} />}
            facts={[formatTime(page.created), page.size, page.target, <code key="run">{run}</code>]}
          >
            {!embedded && <Actions run={run} experiment={page.experiment} />}
            <button type="button" class="button primary" onClick={showCases}>
              <Icon name="down" />
              Cases
            </button>
          </Heading>
          {page.notices.map((notice) => (
            <Notice key={notice} text={notice} />
          ))}
          <Change page={page} />
          <NextSteps page={page} />
          <div class="pair">
            <Headline page={page} />
            <Gates page={page} />
          </div>
          <div class="pair">
            <Metrics page={page} />
            <div class="stack">
              <Categories page={page} />
              <Diagnoses page={page} />
              <Errors page={page} />
            </div>
            <Turns page={page} />
            <Tries page={page} />
            <Distributions page={page} />
          </div>
          <Cases page={page} params={params} />
          {page.facts.length > 0 && (
            <Card title="Details">
              <Facts facts={page.facts} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

function Actions({ run, experiment }: { run: string; experiment?: string }): JSX.Element {
  return (
    <>
      {experiment && (
        <a class="button" href={links.experiment(experiment)}>
          <Icon name="ranks" />
          Experiment
        </a>
      )}
      <a class="button" href={links.compare({ b: run })}>
        <Icon name="swap" />
        Compare
      </a>
      <a class="button" href={links.label(run)}>
        <Icon name="tag" />
        Label
      </a>
    </>
  );
}
