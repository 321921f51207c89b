import { useLayoutEffect, useRef } from "preact/hooks";
import type { CaseList } from "../../src/report/pages/case-list.ts";
import { useKeys } from "../keys.ts";
import { go, lastMove, type Params } from "../route.ts";

/** The row that was last opened, and how far down the window it stood. */
let opened: { readonly id: string; readonly top: number } | undefined;

const rowLinks = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("#cases a.whole-row")];
const rowLink = (id?: string): HTMLElement | undefined => rowLinks().find(({ dataset }) => dataset.id === id);
const topOf = (element: Element): number => element.getBoundingClientRect().top;

export function showCases(): void {
  const cases = document.getElementById("cases");
  cases?.scrollIntoView();
  cases?.focus({ preventScroll: true });
}

export function noteOpened(id: string, link: Element): void {
  opened = { id, top: topOf(link) };
}

function focusRow(link: HTMLElement | undefined, block: ScrollLogicalPosition = "nearest"): void {
  link?.focus({ preventScroll: true });
  link?.closest("tr")?.scrollIntoView({ block });
}

/** Puts the list back as it was left, with the focus on the case last read. False if the list no longer has it. */
function returnTo(id: string): boolean {
  const anchor = rowLink(opened?.id);
  if (anchor && opened) scrollBy(0, topOf(anchor) - opened.top);
  focusRow(rowLink(id), anchor ? "nearest" : "center");
  return Boolean(anchor ?? rowLink(id));
}

function arrive(run: string, params: Params): void {
  // A long list may come after the reader has begun to search it.
  if (document.getElementById("cases")?.contains(document.activeElement)) return;
  const { from, isRevisit } = lastMove();
  const [, other, part, id] = from?.path ?? [];
  const fromCase = other === run && part === "cases" ? id : undefined;
  // After a link that is not in the list, the browser's Back knows the place better.
  if (fromCase !== undefined && isRevisit && opened === undefined) return;
  const hasReturned = fromCase !== undefined && returnTo(fromCase);
  opened = undefined;
  if (!hasReturned && (fromCase !== undefined || Object.keys(params).length > 0)) showCases();
}

/** Keeps the reader's place in the list of cases, and moves it by `j` and `k`. `list` is absent while it loads. */
export function usePlace(
  run: string,
  params: Params,
  list: CaseList | undefined,
  link: (page: number) => string,
): void {
  const shownPage = useRef<number | undefined>(undefined);
  /** The index of the row to focus on the page that a key has turned to. */
  const entry = useRef<0 | -1 | undefined>(undefined);

  useLayoutEffect(() => {
    if (list === undefined || list.page === shownPage.current) return;
    if (shownPage.current === undefined) arrive(run, params);
    else document.getElementById("cases")?.scrollIntoView();
    if (entry.current !== undefined) focusRow(rowLinks().at(entry.current));
    [shownPage.current, entry.current] = [list.page, undefined];
  }, [list?.page]);

  function move(by: 1 | -1): void {
    if (list === undefined) return;
    const rows = rowLinks();
    const at = rows.indexOf(document.activeElement as HTMLElement);
    const underBar = Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    const next = at < 0 ? (rows.find((row) => topOf(row) >= underBar) ?? rows.at(-1)) : rows[at + by];
    const page = list.page + by;
    if (next) focusRow(next);
    else if (page >= 1 && page <= list.pages) {
      entry.current = by > 0 ? 0 : -1;
      go(link(page));
    }
  }

  useKeys({ j: () => move(1), k: () => move(-1) });
}
