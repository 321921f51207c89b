import type { JSX } from "preact";
import { textOf } from "../../src/core/json.ts";
import type { AttemptView, CasePage } from "../../src/report/pages/case-page.ts";
import { revisionOf, useRun, useView } from "../data.ts";
import { embedded } from "../embedded.ts";
import { capitalised } from "../format.ts";
import { useKeys } from "../keys.ts";
import { Badge } from "../parts/badge.tsx";
import { Card, Facts, Heading, Hints, Stepper } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { go, links, type Params } from "../route.ts";
import { Conversation, History } from "./conversation.tsx";
import { Exchange, ToolCalls } from "./exchange.tsx";
import { attemptToShow, Repeats } from "./repeats.tsx";
import { isFault, ScoreList } from "./scores.tsx";
import { Sources } from "./sources.tsx";
import { Trace } from "./trace.tsx";

interface CaseViewProps {
  readonly run: string;
  readonly id: string;
  /** The repeat shown, and the filters of the list that the case was opened from. */
  readonly params: Params;
}

export function CaseView(props: CaseViewProps): JSX.Element {
  const { run, id } = props;
  const { data } = useRun(run);
  const view = useView("case", { run, id }, { on: data && revisionOf(data) });
  return <Loaded view={view}>{(page) => <Case {...props} page={page} />}</Loaded>;
}

function Case({
  run,
  id,
  params: { repeat, ...filters },
  page,
}: CaseViewProps & { page: CasePage }): JSX.Element | null {
  const { data: place } = useView("neighbours", { ...filters, run, id });
  const [previous, next] = [place?.previous, place?.next].map((other) => other && links.case(run, other, filters));
  const list = links.run(run, { ...filters, page: place && place.page > 1 ? String(place.page) : undefined });
  const repeatLink = (other: number): string => links.case(run, id, { ...filters, repeat: String(other) });
  const { attempts } = page;
  const fromErrors = filters.error ?? [filters.status, filters.diagnosis].find((filter) => filter === "error");
  const attempt = attemptToShow(attempts, { repeat, error: fromErrors });
  useKeys({
    j: () => next && go(next),
    k: () => previous && go(previous),
    Escape: () => go(list),
  });
  if (attempt === undefined) return null;
  const fields = Object.entries(page.fields).map(([name, value]) => [name, textOf(value ?? null)] as const);

  return (
    <>
      <Heading
        title={/^\d+$/.test(id) ? `Case ${id}` : id}
        trail={[...(embedded ? [] : [["Runs", links.runs()] as const]), [page.suite, list]]}
        badge={<Badge state={attempt.status} />}
        facts={[
          attempt.diagnosis && <span class="bad">{capitalised(attempt.diagnosis)}</span>,
          page.category,
          <code key="place">{page.place}</code>,
        ]}
      >
        {place && place.rank > 0 && (
          <Stepper noun="case" at={place.rank} of={place.total} previous={previous} next={next} />
        )}
      </Heading>
      {attempts.length > 1 && <Repeats attempts={attempts} shown={attempt} link={repeatLink} />}
      <div class="stack" key={`${page.id} ${attempt.repeat} ${attempt.status}`}>
        {attempt.conversation ? (
          <Conversation page={page} attempt={attempt} conversation={attempt.conversation} />
        ) : (
          <SingleAnswer page={page} attempt={attempt} />
        )}
        <div class="pair">
          <Card title="Scores" aside={attempt.conversation && "over its turns and the whole"}>
            <ScoreList scores={attempt.scores} />
          </Card>
          <Sources lists={attempt.sources} />
        </div>
        <Trace trace={attempt.trace} />
      </div>
      {fields.length > 0 && (
        <Card title="Other fields">
          <Facts facts={fields} />
        </Card>
      )}
      <Hints
        hints={{
          "j k": "next, previous case",
          ...(attempts.length > 1 && { r: "next repeat", f: "next that failed" }),
          Esc: "back to the run",
        }}
      />
    </>
  );
}

/** The calls come first when they are at fault. */
function SingleAnswer({ page, attempt }: { page: CasePage; attempt: AttemptView }): JSX.Element {
  const callsFail = attempt.scores.some((score) => score.name === "tools" && isFault(score));
  return (
    <>
      {callsFail && <ToolCalls attempt={attempt} />}
      {page.history && (
        <div class="card history">
          <History turns={page.history} />
        </div>
      )}
      <Exchange page={page} attempt={attempt} />
      {!callsFail && <ToolCalls attempt={attempt} />}
    </>
  );
}
