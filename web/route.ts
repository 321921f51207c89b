import { useLayoutEffect, useState } from "preact/hooks";
import { embedded } from "./embedded.ts";

export type Params = Readonly<Record<string, string | undefined>>;

/** A view's address. It stands after the `#`, so that it works in a file on disk too. */
export interface PageRoute {
  readonly path: readonly string[];
  readonly params: Params;
}

export const pageKey = ({ path }: PageRoute): string => JSON.stringify(path);

export function queryOf(params: object): string {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return query && `?${query}`;
}

export const href = (path: readonly string[], params: Params = {}): string =>
  `#/${path.map(encodeURIComponent).join("/")}${queryOf(params)}`;

export const links = {
  runs: (): string => href([]),
  run: (run: string, params?: Params): string => href(["runs", run], params),
  case: (run: string, id: string, params?: Params): string => href(["runs", run, "cases", id], params),
  label: (run: string, params?: Params): string => href(["runs", run, "label"], params),
  experiment: (id: string, params?: Params): string => href(["experiments", id], params),
  compare: (params: Params): string => href(["compare"], params),
};

/** Goes to an address without adding to the history, as typing in a search box should. */
export function replace(link: string): void {
  location.replace(link);
}

export function go(link: string): void {
  location.assign(link);
}

function currentRoute(): PageRoute {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  // Unlike decodeURIComponent, this does not throw on an address that was cut short.
  const decode = (part: string): string =>
    new URLSearchParams(`=${part.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  const parts = path.split("/").filter(Boolean).map(decode);
  // A report opens on its run, and that must be the same page as the one that its filters lead to.
  const isStart = parts.length === 0 || String(parts) === "runs";
  return {
    path: embedded && isStart ? ["runs", embedded.run.run] : parts,
    params: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

interface Move {
  readonly from?: PageRoute;
  /** Whether it was by Back or Forward, after which the browser restores the scroll position. */
  readonly isRevisit: boolean;
}

let move: Move = { isRevisit: history.state !== null };

/** How the reader came to this page. A change of its parameters is no move. */
export const lastMove = (): Move => move;

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    let shown = route;
    function follow(): void {
      const next = currentRoute();
      if (pageKey(next) !== pageKey(shown)) move = { from: shown, isRevisit: history.state !== null };
      history.replaceState("seen", "");
      shown = next;
      setRoute(next);
    }
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
