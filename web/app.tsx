import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../src/core/errors.ts";
import { CaseView } from "./case/case-view.tsx";
import { CompareView } from "./compare/compare-view.tsx";
import { embedded } from "./embedded.ts";
import { LabelView } from "./label/label-view.tsx";
import { Masthead } from "./parts/masthead.tsx";
import { Failure } from "./parts/states.tsx";
import { type Route, useRoute } from "./route.ts";
import { RunView } from "./run/run-view.tsx";
import { RunsView } from "./runs/runs-view.tsx";

export function App(): JSX.Element {
  const route = useRoute();
  return (
    <>
      <Masthead route={route} />
      <Main key={JSON.stringify(route.path)} route={route} />
    </>
  );
}

/** Made anew for each page, which takes the focus as a freshly loaded one would. */
function Main({ route }: { route: Route }): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const [fault] = useErrorBoundary();
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    // An entry of the history that was seen before gets its place back from the browser.
    if (!history.state) scrollTo(0, 0);
  }, []);
  useLayoutEffect(() => history.replaceState("seen", ""), [route]);
  return (
    <main ref={main} tabIndex={-1}>
      {fault ? <Failure message={messageOf(fault)} /> : <Page {...route} />}
    </main>
  );
}

function Page({ path: [section, run = embedded?.run.run, part, id], params }: Route): JSX.Element {
  if (section === "compare") return <CompareView params={params} />;
  if (section === undefined || section === "runs") {
    if (run === undefined) return <RunsView />;
    if (part === undefined) return <RunView run={run} params={params} />;
    if (part === "label") return <LabelView run={run} params={params} />;
    if (part === "cases" && id !== undefined) return <CaseView run={run} id={id} params={params} />;
  }
  return <Failure message="there is no page at this address" />;
}
