import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../src/core/errors.ts";
import { CaseView } from "./case/case-view.tsx";
import { CompareView } from "./compare/compare-view.tsx";
import { ComparedReport } from "./compare/report-view.tsx";
import { compared } from "./embedded.ts";
import { ExperimentView } from "./experiment/experiment-view.tsx";
import { LabelView } from "./label/label-view.tsx";
import { Latest, namesLatest } from "./latest.tsx";
import { NavBar } from "./parts/navbar.tsx";
import { Failure } from "./parts/states.tsx";
import { lastMove, type PageRoute, pageKey, useRoute } from "./route.ts";
import { RunView } from "./run/run-view.tsx";
import { RunsView } from "./runs/runs-view.tsx";

export function App(): JSX.Element {
  const route = useRoute();
  return (
    <>
      <NavBar route={route} />
      <Main key={pageKey(route)} route={route} />
    </>
  );
}

/** Remounted for each page, so that the focus resets as it does on a page load. */
function Main({ route }: { route: PageRoute }): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const [fault] = useErrorBoundary();
  useLayoutEffect(() => {
    // The page has placed the reader itself.
    if (main.current?.contains(document.activeElement)) return;
    main.current?.focus({ preventScroll: true });
    if (!lastMove().isRevisit) scrollTo(0, 0);
  }, []);
  const page = <Page {...route} />;
  const content = namesLatest(route) && !compared ? <Latest route={route}>{page}</Latest> : page;
  return (
    <main ref={main} tabIndex={-1}>
      {fault ? <Failure message={messageOf(fault)} /> : content}
    </main>
  );
}

function Page({ path: [section, run, part, id], params }: PageRoute): JSX.Element {
  if (compared) return <ComparedReport page={compared} />;
  if (section === "experiments" && run !== undefined) return <ExperimentView id={run} params={params} />;
  if (section === "compare") return <CompareView params={params} />;
  if (section === undefined || section === "runs") {
    if (run === undefined) return <RunsView />;
    if (part === undefined) return <RunView run={run} params={params} />;
    if (part === "label") return <LabelView run={run} params={params} />;
    if (part === "cases" && id !== undefined) return <CaseView run={run} id={id} params={params} />;
  }
  return <Failure message="there is no page at this address" />;
}
