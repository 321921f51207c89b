import { count } from "../../core/wording.ts";
import { drawLabelled, joinBlocks, oneLine, pad, paint, type Screen } from "../../report/screen.ts";
import { drawMarked } from "../prove/index.ts";
import { type Audit, type AuditPoint, readyAt } from "./grade.ts";

const topicWidth = 10;

export function drawAudit(
  { suite, score, max, ready, obstacle, unreviewed, knownFailures, points, next }: Audit,
  screen: Screen,
): string {
  const declared = points.filter(({ status }) => status === "declared").length;
  const total = `${score}/${max}${declared > 0 ? `, ${declared} of them declared` : ""}`;
  const why = [score < readyAt && `that takes ${readyAt}`, obstacle].filter(Boolean).join(", and ");
  const verdict = ready ? paint(screen, "green", "ready") : paint(screen, "yellow", `not ready: ${why}`);
  return joinBlocks([
    points.flatMap((point) => drawPoint(point, screen)),
    [
      `${paint(screen, "bold", `${oneLine(suite)}  ${total}`)}  ${verdict}`,
      ...(unreviewed > 0 ? [`${count(unreviewed, "case")} marked \`reviewed: false\``] : []),
      ...drawMarked(knownFailures, screen),
      ...(next ? drawLabelled(screen, [["Next", next]]) : []),
    ],
  ]);
}

function drawPoint({ topic, level, rule, status, earned, evidence, missing }: AuditPoint, screen: Screen): string[] {
  const sign = earned ? paint(screen, "green", "✓") : paint(screen, "red", "✗");
  const notes: Partial<Record<typeof status, string>> = {
    declared: " (declared)",
    waiting: " (needs the first point)",
  };
  const details = [
    ...(evidence.length > 0 ? [["found", evidence.join("; ")] as const] : []),
    ...missing.map((text) => ["to do", text] as const),
  ];
  return [
    `${paint(screen, "bold", pad(level === 1 ? topic : "", topicWidth))} ${sign} ${rule}${notes[status] ?? ""}`,
    ...drawLabelled(screen, details, topicWidth + 3),
  ];
}
