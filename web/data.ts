import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../src/core/errors.ts";
import type { RunPage } from "../src/report/pages/run-page.ts";
import type { Views } from "../src/viewer/views.ts";
import { embedded, embeddedViews } from "./embedded.ts";
import { queryOf } from "./route.ts";
import { authorization, TokenNeeded } from "./token.ts";

type ViewParams<Name extends keyof Views> = Parameters<Views[Name]>[0];
type ViewData<Name extends keyof Views> = Awaited<ReturnType<Views[Name]>>;

export interface Loading<T> {
  /** While `stale`, this is the previous request's data. */
  readonly data?: T;
  readonly stale: boolean;
  readonly error?: string;
  /** Set when the error is that the page lacks the viewer's token. */
  readonly locked?: boolean;
}

const local = embedded && embeddedViews(embedded);

/** The last views shown, so that going back finds the page, and the place in it, at once. */
const recent = new Map<string, unknown>();
const mostRecent = 40;
const retryMs = 3000;

export async function request<T>(address: string, init?: RequestInit): Promise<T> {
  const response = await fetch(`api/${address}`, { ...init, headers: authorization() }).catch(() => {
    throw new Error("the viewer does not answer. Is `bareme view` still running?");
  });
  const body = await response.json();
  if (response.status === 401) throw new TokenNeeded(body.message);
  if (!response.ok) throw new Error(body.message);
  return body;
}

async function load<Name extends keyof Views>(name: Name, params: ViewParams<Name>): Promise<ViewData<Name>> {
  if (local === undefined) return request<ViewData<Name>>(name + queryOf(params));
  const view = local[name] as ((params: ViewParams<Name>) => ViewData<Name>) | undefined;
  if (view === undefined) throw new Error("this report holds one run: `bareme view` has the other pages");
  return await view(params);
}

interface RefreshOptions<T> {
  /** How many milliseconds to wait before asking again, if ever. */
  readonly after?: (data: T) => number | undefined;
  /** The view is requested again whenever this changes. */
  readonly on?: unknown;
  /** Set when an earlier copy would mislead, even for a moment. */
  readonly fresh?: boolean;
}

export function useView<Name extends keyof Views>(
  name: Name,
  params: ViewParams<Name>,
  { after, on, fresh }: RefreshOptions<ViewData<Name>> = {},
): Loading<ViewData<Name>> {
  const key = name + queryOf(params);
  const [state, setState] = useState<{ key?: string; data?: ViewData<Name>; error?: string; locked?: boolean }>({});

  useEffect(() => {
    let mounted = true;
    let timer: number | undefined;
    async function ask(): Promise<void> {
      let wait: number | undefined = retryMs;
      try {
        const data = await load(name, params);
        if (!fresh) remember(key, data);
        if (mounted) setState({ key, data });
        wait = after?.(data);
      } catch (error) {
        const locked = error instanceof TokenNeeded;
        if (mounted) setState({ key, data: recent.get(key) as ViewData<Name>, error: messageOf(error), locked });
      }
      if (mounted && !local && wait !== undefined) timer = window.setTimeout(ask, wait);
    }
    void ask();
    return () => {
      mounted = false;
      clearTimeout(timer);
    };
  }, [key, on]);

  if (state.key === key) return { ...state, stale: false };
  return { data: (recent.get(key) as ViewData<Name> | undefined) ?? state.data, stale: !recent.has(key) };
}

/** A run that has ended may yet be resumed, so it is always followed. */
export function useRun(run: string): Loading<RunPage> {
  return useView("run", { run }, { after: ({ state }) => (state === "running" ? 700 : 3000) });
}

/** Changes whenever the run's cases may have. */
export function revisionOf({ state, seconds, answers }: RunPage): string {
  return String([state, seconds, answers.pending, answers.errors]);
}

function remember(key: string, data: unknown): void {
  recent.delete(key);
  recent.set(key, data);
  const [oldest] = recent.keys();
  if (oldest !== undefined && recent.size > mostRecent) recent.delete(oldest);
}
