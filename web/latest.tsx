import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useView } from "./data.ts";
import { Loaded, Waiting } from "./parts/states.tsx";
import { href, type PageRoute, replace } from "./route.ts";

const latest = "latest";

export function namesLatest({ path: [section, name], params: { a, b } }: PageRoute): boolean {
  return section === "compare" ? [a, b].includes(latest) : name === latest;
}

/** Puts the id in the address, so that a newer run does not take the place of one that is being read or labelled. */
export function Latest({ route, children }: { route: PageRoute; children: JSX.Element }): JSX.Element {
  const { path, params } = route;
  const [section = "", , ...rest] = path;
  const wants = section === "experiments" ? "experiment" : section === "runs" && rest.length === 0 ? undefined : "run";
  const view = useView("latest", { wants }, { fresh: true });
  const found = view.stale ? undefined : view.data;
  // A stored file may have that very name.
  const isItsName = found?.id === latest;
  useLayoutEffect(() => {
    if (found === undefined || isItsName) return;
    const named = (run?: string): string | undefined => (run === latest ? found.id : run);
    if (section === "compare") replace(href(path, { ...params, a: named(params.a), b: named(params.b) }));
    else replace(href([found.isExperiment ? "experiments" : section, found.id, ...rest], params));
  }, [found]);
  return isItsName ? children : <Loaded view={view}>{() => <Waiting />}</Loaded>;
}
