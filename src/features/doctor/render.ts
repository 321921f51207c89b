import type { Usage } from "../../core/step.ts";
import { clip, count } from "../../core/wording.ts";
import { drawLabelled, drawTable, joinBlocks, oneLine, paint, type Screen } from "../../report/screen.ts";
import type { DoctorReport, ModelCheck } from "./doctor.ts";

export function drawDoctorReport({ ok, models, providers }: DoctorReport, screen: Screen): string {
  if (providers) {
    const rows = providers.map(({ provider, set, missing }) => [provider, set.join(", ") || "-", missing.join(", ")]);
    return joinBlocks([
      drawTable(screen, { head: ["provider", "set", "missing"], rows }, 3),
      ["Nothing was called. To try a model: bareme doctor --model provider:model, or bareme doctor SUITE"],
    ]);
  }
  if (models.length === 0) return "This suite uses no model, so nothing was called.\n";
  const failed = models.filter((check) => !check.ok).length;
  const verdict = ok ? "Every model answered." : `${failed} of ${count(models.length, "model")} did not answer.`;
  return joinBlocks([...models.map((check) => drawCheck(check, screen)), [verdict]]);
}

function drawCheck(check: ModelCheck, screen: Screen): string[] {
  const title = `${paint(screen, "bold", oneLine(check.model))} (${oneLine(check.role)})`;
  if (!check.ok) return [`${paint(screen, "red", "✗")} ${title}`, `  ${oneLine(check.error)}`];
  const { seconds, reply, version, usage } = check;
  const cost = usage?.cost ?? undefined;
  const facts: (readonly [string, string])[] = [
    ["reply", `${clip(reply.trim(), 60) || "(empty)"}, in ${seconds.toFixed(2)} s`],
    ["version", version ?? "not reported"],
    ["cost", cost === undefined ? unknownCost(usage) : `$${cost.toFixed(6)}`],
  ];
  return [`${paint(screen, "green", "✓")} ${title}`, ...drawLabelled(screen, facts, 2)];
}

function unknownCost(usage: Usage | undefined): string {
  return usage?.inputTokens ? "unknown; set the model's price to count it" : "unknown; the server reports no tokens";
}
