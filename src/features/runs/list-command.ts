import type { StoreOptions } from "../../engine/options.ts";
import { type JsonFlag, wholeNumber, withFlags } from "../flags.ts";
import type { Register } from "../terminal.ts";

export const runs: Register = (program, terminal) =>
  withFlags(
    program
      .command("runs")
      .description("list the stored runs, newest first")
      .option("--limit <n>", "list only the newest", wholeNumber),
    ["store", "json"],
    "bareme runs --limit 5",
  ).action(async (flags: StoreOptions & JsonFlag & { limit?: number }) => {
    const [{ listRuns }, { drawTable }, say, { variantName }] = await Promise.all([
      import("./list.ts"),
      import("../../report/screen.ts"),
      import("../../report/phrases.ts"),
      import("../../core/variant.ts"),
    ]);
    const { result } = await terminal.withProgress(({ onEvent }) => listRuns({ ...flags, onEvent }));
    await terminal.present({ format: 1, runs: result }, flags.json, ({ runs: listings }, screen) => {
      if (listings.length === 0) return "There is no run here yet. Make one with `bareme run SUITE`.\n";
      const names = listings.map(({ variant, models }) => (variant ? variantName(variant) : models.join(", ")));
      const isNamed = names.some(Boolean);
      const rows = listings.map(
        ({ run, suite, status, gated, state, cases, asked, repeats, headline, figure, errors }, index) => [
          run,
          suite,
          ...(isNamed ? [names[index] || say.none] : []),
          state === "finished" && (gated || status !== "passed") ? status : state,
          headline ?? say.none,
          say.number(figure?.mean, figure?.scale),
          figure ? say.interval(figure) : say.none,
          `${asked === undefined ? "" : `${asked} of `}${cases}${repeats > 1 ? ` × ${repeats}` : ""}`,
          String(errors),
        ],
      );
      const head = [
        "Run",
        "Suite",
        ...(isNamed ? ["Model or variant"] : []),
        "Status",
        "Metric",
        "Mean",
        "95% interval",
        "Cases",
        "Errors",
      ];
      return `${drawTable(screen, { head, rows }, isNamed ? 5 : 4).join("\n")}\n`;
    });
  });
