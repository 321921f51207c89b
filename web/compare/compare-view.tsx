import type { JSX } from "preact";
import type { RunLine } from "../../src/report/pages/run-page.ts";
import { useView } from "../data.ts";
import { Icon } from "../parts/icon.tsx";
import { Heading } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { go, links, type Params } from "../route.ts";
import { Comparison } from "./comparison.tsx";
import { Picker } from "./picker.tsx";

export function CompareView({ params }: { params: Params }): JSX.Element {
  const view = useView("runs", {}, { after: () => 2000 });
  return <Loaded view={view}>{({ runs }) => <Compare runs={runs} params={params} />}</Loaded>;
}

/** The run of the same suite that came before this one, or else the one after. */
function previousRun(run: RunLine | undefined, runs: readonly RunLine[]): RunLine | undefined {
  const others = runs.filter((other) => other !== run && other.suite === run?.suite);
  return others.find(({ created }) => run && created < run.created) ?? others.at(-1);
}

function Compare({ runs, params }: { runs: readonly RunLine[]; params: Params }): JSX.Element {
  const named = (id?: string): RunLine | undefined => (id === "latest" ? runs[0] : runs.find(({ run }) => run === id));
  const b = named(params.b)?.run ?? params.b ?? runs.find((run) => previousRun(run, runs))?.run;
  const a = named(params.a)?.run ?? params.a ?? previousRun(named(b), runs)?.run;
  // Every setting outlasts a change of runs but the page, whose cases are then others.
  const link = (change: Params): string => links.compare({ ...params, a, b, page: undefined, ...change });

  function sides(settings: readonly string[] = []): JSX.Element {
    const picker = (side: "A" | "B", id?: string, setting?: string): JSX.Element => {
      const chosen = named(id);
      const isSaid = setting === chosen?.target || setting === chosen?.suite || chosen?.experiment !== undefined;
      return (
        <Picker
          side={side}
          runs={runs}
          chosen={chosen}
          setting={isSaid ? undefined : setting}
          onChoose={(run) => go(link({ [side.toLowerCase()]: run }))}
        />
      );
    };
    return (
      <div class="pickers">
        {picker("A", a, settings[0])}
        <a class="button" href={link({ a: b, b: a })} aria-label="Swap the runs" title="Swap the runs">
          <Icon name="swap" />
        </a>
        {picker("B", b, settings[1])}
      </div>
    );
  }

  return (
    <>
      <Heading title="Compare" facts={["How run B differs from run A, case by case"]} />
      {a && b ? (
        <Comparison
          params={{ ...params, a, b }}
          link={link}
          progress={JSON.stringify([a, b].map((id) => [named(id)?.state, named(id)?.answers]))}
          header={sides}
        />
      ) : (
        <>
          {sides()}
          <Empty title="It takes two runs">
            <p>Choose two runs that have cases in common, or run the suite once more.</p>
          </Empty>
        </>
      )}
    </>
  );
}
