import type { JSX } from "preact";
import { count, grouped } from "../../src/core/wording.ts";
import type { ListedCase } from "../../src/report/pages/case-list.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { duration, none } from "../../src/report/phrases.ts";
import type { ShownRepeat } from "../../src/results/case-lines.ts";
import { capitalised, formatScore } from "../format.ts";
import { Badge, StateIcon } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";
import { Excerpt } from "../parts/text.tsx";
import { links, type Params } from "../route.ts";
import { noteOpened } from "./place.ts";

interface CaseTableProps {
  readonly page: RunPage;
  readonly cases: readonly ListedCase[];
  readonly params: Params;
  readonly link: (change: Params) => string;
}

export function CaseTable({ page, cases, params, link }: CaseTableProps): JSX.Element {
  const { sort = "position" } = params;
  const categorised = page.categories.length > 0;
  const gated = page.gates[Number(params.gate) - 1]?.cases?.metric;
  const columns = page.metrics.filter(({ name }) => name === gated || page.columns.some((one) => one.name === name));
  const timed = page.latency.mean !== null;

  function head(key: string, text: string, kind?: "figure"): JSX.Element {
    const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
    return (
      <th key={key} class={kind} aria-sort={order}>
        <a href={link({ sort: order === "ascending" ? `-${key}` : key })}>
          {text}
          {order && <Icon name={order === "ascending" ? "up" : "down"} />}
        </a>
      </th>
    );
  }

  return (
    <div class="scroller">
      <table class="data cases">
        <thead>
          <tr>
            {head("status", "Status")}
            {head("position", "Case")}
            <th>Question and answer</th>
            {categorised && head("category", "Category")}
            {columns.map(({ name }) => head(`metric:${name}`, name, "figure"))}
            {timed && head("latency", "Latency", "figure")}
          </tr>
        </thead>
        <tbody>
          {cases.map(({ id, status, unstable, diagnosis, question, answer, category, scores, latency, shown }) => (
            <tr key={id}>
              <td class="narrow">
                <Badge state={status} /> {unstable && <StateIcon state="unstable" />}
              </td>
              <th scope="row">
                <a
                  class="whole-row mono"
                  href={links.case(page.run, id, { ...params, page: undefined })}
                  data-id={id}
                  onClick={(event) => noteOpened(id, event.currentTarget)}
                >
                  {id}
                </a>
              </th>
              <td class="texts">
                <Excerpt text={question} />
                {answer !== undefined && <Excerpt quiet text={answer || "(empty)"} />}
                <small>
                  {shown && describeShown({ shown, status, diagnosis }, page.repeats)}
                  {diagnosis && diagnosis !== "error" && (
                    <span class="bad">{page.diagnoses.find(({ key }) => key === diagnosis)?.text}</span>
                  )}
                </small>
              </td>
              {categorised && (
                <td class="name" data-label="Category">
                  {category}
                </td>
              )}
              {columns.map(({ name, index, scale }) => (
                <Score key={name} name={name} score={scores[index]} scale={scale} />
              ))}
              {timed && (
                <td class="figure quiet" data-label="Latency">
                  {duration(latency ?? null)}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Which repeat and turn the row's texts are from. */
function describeShown(
  { shown, status, diagnosis }: { shown: ShownRepeat } & Pick<ListedCase, "status" | "diagnosis">,
  repeats: number,
): string {
  const { repeat, alike, turns, failing } = shown;
  const fate = status === "failed" ? "failed" : status === "error" && "had an error";
  const parts = [
    repeats > 1 && diagnosis && `repeat ${repeat}${fate ? ` (${grouped(alike)} of ${grouped(repeats)} ${fate})` : ""}`,
    turns !== undefined && (failing ? `turn ${failing} of ${turns}` : count(turns, "turn")),
  ];
  const place = capitalised(parts.filter(Boolean).join(", "));
  return diagnosis && diagnosis !== "error" ? `${place}: ` : place;
}

function Score({
  name,
  score,
  scale,
}: {
  name: string;
  score?: ListedCase["scores"][number];
  scale: readonly [number, number];
}): JSX.Element {
  if (score === "error")
    return (
      <td class="figure doubt" data-label={name}>
        error
      </td>
    );
  if (typeof score !== "number")
    return (
      <td class="figure quiet" data-label={name}>
        {none}
      </td>
    );
  return (
    <td class="figure" data-label={name}>
      {formatScore(score, scale)}
    </td>
  );
}
