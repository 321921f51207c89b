import { scriptSafeJson } from "../../report/html.ts";
import type { NextStep } from "../../report/next-step.ts";
import { pageDocument } from "../../report/pages/document.ts";
import { type LeaderboardPage, leaderboardPage } from "./leaderboard-page.ts";
import { type CompareResult, documentOf, isLeaderboard, type ReportDocument } from "./report-document.ts";

/** All that the file's page shows. */
export type ComparedPage = LeaderboardPage | ReportDocument;

export function html(result: CompareResult, nextSteps: readonly NextStep[]): string[] {
  const { opening, closing } = pageDocument("'none'");
  const page: ComparedPage = isLeaderboard(result) ? { ...leaderboardPage(result), nextSteps } : documentOf(result);
  return [opening, `<script type="application/json" id="compared">${scriptSafeJson(page)}</script>\n`, closing];
}
