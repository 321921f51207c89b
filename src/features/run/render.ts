import { addUsage, type Usage } from "../../core/step.ts";
import { variantName } from "../../core/variant.ts";
import { count, grouped, some } from "../../core/wording.ts";
import { describeSize, describeUsage, type Facts, none } from "../../report/phrases.ts";
import { drawLabelled, drawTable, inert, joinBlocks, oneLine, paint, type Screen, wrap } from "../../report/screen.ts";
import { drawMark } from "../../report/terminal.ts";
import { isGated, verdictIn } from "../../results/summary.ts";
import { drawLeaderboard } from "../compare/index.ts";
import type { Forecast } from "./dry-run.ts";
import type { MatrixSummary } from "./matrix-summary.ts";

export function drawForecast(
  { suite, cases, repeats, calls, usage, prompts, variants }: Forecast,
  screen: Screen,
): string {
  const user = calls.user ? `, at most ${calls.user} to the simulated user` : "";
  const [first] = variants ?? [];
  return joinBlocks([
    ...prompts.map(({ step, id, model, messages }) => [
      paint(
        screen,
        "bold",
        oneLine(`First prompt of ${step} (${model}), case ${id}${first ? `, with ${variantName(first.variant)}` : ""}`),
      ),
      ...messages.flatMap(({ role, content }) => [
        paint(screen, "dim", `  [${role}]`),
        inert(content).replace(/^/gm, "  "),
      ]),
    ]),
    variants &&
      drawTable(screen, {
        head: ["Variant", "Calls", "Use"],
        rows: variants.map((one) => [
          variantName(one.variant),
          grouped(one.calls.total),
          one.usage.inputTokens ? `about ${describeUsage(one.usage)}` : none,
        ]),
      }),
    drawLabelled(screen, [
      [
        suite,
        `${variants ? `${count(variants.length, "variant")} of ` : ""}${describeSize({ cases, repeats, selection: {} })}`,
      ],
      [
        "Calls",
        `${count(calls.total, "call")}: ${calls.target} to the target${user} and ${calls.judge} to judges${calls.embedding ? `, and at most ${calls.embedding} for embeddings` : ""}`,
      ],
      ...Object.entries({
        Target: usage.target,
        User: usage.user,
        Judge: usage.judge,
        Embeddings: usage.embedding,
      }).flatMap(([label, part]) => (part?.inputTokens ? [[label, `about ${describeUsage(part)}`] as const] : [])),
    ]),
    variants !== undefined &&
      calls.judge > 0 && ["Judges may be called less: an answer that several variants give is judged once."],
    ["This was a dry run: nothing was called or stored."],
  ]);
}

/** Which variant to ship, with each one's status and the gates that did not pass, then the verdict of them all. */
export function drawMatrix(result: MatrixSummary, screen: Screen): string {
  const { status, experiment, variants } = result;
  const tally = (["failed", "inconclusive", "passed", "finished"] as const).flatMap((one) => {
    const size = variants.filter((variant) => verdictIn(variant) === one).length;
    return size > 0 ? `${size} ${one}` : [];
  });
  const gateless = variants.some(isGated) ? "" : ", and nothing was gated";
  const verdict = `Of ${count(variants.length, "variant")}, ${tally.join(", ")}${gateless}.`;
  const mark = drawMark(verdictIn({ status, gates: variants.flatMap(({ gates }) => gates) }), screen);
  return joinBlocks([
    ...drawErrors(variants, screen),
    [drawLeaderboard(result, screen).trimEnd()],
    drawLabelled(screen, spendingOf(variants)),
    [`${mark}  ${verdict}  ${paint(screen, "dim", `experiment ${experiment.id}`)}`, ...explainStatus(result, screen)],
  ]);
}

/** Without it, an experiment seems to recommend a variant and then to fail it. */
function explainStatus({ status, leaderboard, recommendation }: MatrixSummary, screen: Screen): string[] {
  const passed = leaderboard.filter(({ run }) => recommendation.leaders.includes(run)).map(({ label }) => label);
  if (status === "passed" || passed.length === 0) return [];
  const names = some(passed, passed.length, 2);
  return wrap(`The worst variant sets this status and the exit code, even though ${names} passed.`, screen.width);
}

function spendingOf(variants: MatrixSummary["variants"]): Facts {
  const parts = variants.map(({ usage }) => usage).filter(({ inputTokens, cost }) => inputTokens || cost);
  const total = parts.reduce<Usage | undefined>(addUsage, undefined);
  return total ? [["Spent", describeUsage(total)]] : [];
}

const mostErrors = 3;

/** The first error of each variant, once for all those that have it. */
function drawErrors(variants: MatrixSummary["variants"], screen: Screen): string[][] {
  const messages = new Set(variants.flatMap(({ errors }) => errors[0]?.message ?? []));
  const shown = [...messages].slice(0, mostErrors);
  const blocks = shown.map((message) => {
    const having = variants.filter(({ errors }) => errors[0]?.message === message);
    const total = having.reduce((sum, { errors }) => sum + (errors[0]?.count ?? 0), 0);
    const names = having.map(({ variant }) => variantName(variant));
    return [
      `${paint(screen, "yellow", `! ${count(total, "error")}`)}  ${oneLine(some(names, names.length, 3))}`,
      ...wrap(message, screen.width - 3, 4).map((line) => `  ${line}`),
    ];
  });
  const unshown = variants.flatMap(({ run, errors, otherErrors = 0 }) => {
    const rest = errors.filter(({ message }, index) => index > 0 || !shown.includes(message));
    const size = rest.reduce((sum, group) => sum + group.count, otherErrors);
    return size > 0 ? { run, size } : [];
  });
  const [first] = unshown;
  if (first === undefined) return blocks;
  const total = unshown.reduce((sum, { size }) => sum + size, 0);
  const where = `${count(total, "more error")}, in ${count(unshown.length, "variant")}`;
  return [...blocks, [`${where}: a variant's own report lists them, as in \`bareme report ${first.run}\`.`]];
}
