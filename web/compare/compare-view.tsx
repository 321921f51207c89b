import type { JSX } from "preact";
import type { RunLine } from "../../src/report/pages/run-page.ts";
import { useView } from "../data.ts";
import { formatTime } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Select } from "../parts/choice.tsx";
import { Icon } from "../parts/icon.tsx";
import { Heading } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { go, links, type Params } from "../route.ts";
import { Comparison } from "./comparison.tsx";

export function CompareView({ params }: { params: Params }): JSX.Element {
  return <Loaded view={useView("runs", {})}>{({ runs }) => <Compare runs={runs} params={params} />}</Loaded>;
}

/** The run of the same suite that came before this one, or else the one after. */
function previousRun(run: RunLine | undefined, runs: readonly RunLine[]): RunLine | undefined {
  const others = runs.filter((other) => other !== run && other.suite === run?.suite);
  return others.find(({ created }) => run && created < run.created) ?? others.at(-1);
}

function Compare({ runs, params }: { runs: readonly RunLine[]; params: Params }): JSX.Element {
  const named = (id?: string): RunLine | undefined => runs.find(({ run }) => run === id);
  const b = params.b ?? runs.find((run) => previousRun(run, runs))?.run;
  const a = params.a ?? previousRun(named(b), runs)?.run;
  const options = runs.map(
    ({ run, suite, created, target }) =>
      [run, [suite, formatTime(created), target, run].filter(Boolean).join(" · ")] as const,
  );

  function picker(side: "a" | "b", id: string | undefined): JSX.Element {
    const line = named(id);
    return (
      <div class="picker">
        <b class="side">{side.toUpperCase()}</b>
        <Select
          label={`Run ${side.toUpperCase()}`}
          value={line?.run ?? ""}
          options={line ? options : [["", "Choose a run"], ...options]}
          onChoose={(run) => go(links.compare({ a, b, [side]: run }))}
        />
        {line && (
          <a href={links.run(line.run)} title="Open this run">
            <Badge state={line.state} />
          </a>
        )}
      </div>
    );
  }

  return (
    <>
      <Heading title="Compare" facts={["How run B differs from run A, case by case"]} />
      <div class="pickers">
        {picker("a", a)}
        <a class="button" href={links.compare({ a: b, b: a })} aria-label="Swap the runs" title="Swap the runs">
          <Icon name="swap" />
        </a>
        {picker("b", b)}
      </div>
      {a && b ? (
        <Comparison key={`${a} ${b}`} a={a} b={b} params={params} />
      ) : (
        <Empty title="It takes two runs">
          <p>Choose two runs that have cases in common, or run the suite once more.</p>
        </Empty>
      )}
    </>
  );
}
