import { describePlace } from "../../core/errors.ts";
import { count, grouped } from "../../core/wording.ts";
import { commandLine } from "../../io/shell.ts";
import { factsOf } from "../../report/phrases.ts";
import { drawLabelled, joinBlocks, oneLine, paint, type Screen, wrap } from "../../report/screen.ts";
import type { Import } from "./import.ts";

export function drawImport(result: Import, screen: Screen): string {
  const { from, files, cases, skipped, warnings } = result;
  const unread = skipped.reduce((sum, one) => sum + one.count, 0);
  const reasons = skipped.map(
    ({ count: times, reason, first }) =>
      `${grouped(times).padStart(7)}  ${oneLine(reason)}  ${paint(screen, "dim", oneLine(first))}`,
  );
  const notes = warnings.flatMap(({ id, message, fix, ...place }) => [
    oneLine([describePlace(place), id, message].filter(Boolean).join("  ")),
    ...(fix ? wrap(fix, screen.width - 2).map((line) => `  ${line}`) : []),
  ]);
  const suite = files.find((file) => file.endsWith("suite.yaml") && files.length > 1);
  const headline = cases > 0 ? `${count(cases, "case")} imported from ${from}` : "No new case, so nothing was written";
  return joinBlocks([
    [paint(screen, "bold", headline)],
    drawLabelled(screen, describe(result), 0, 3),
    unread > 0 && [paint(screen, "yellow", `${grouped(unread)} could not be read:`), ...reasons],
    notes.length > 0 && notes,
    result.withPersonalData > 0 &&
      wrap(personalData(result), screen.width).map((line) => paint(screen, "yellow", line)),
    suite !== undefined && [
      `Next: ${oneLine(commandLine(["run", suite], {}))}${isTraffic(from) ? " --judge PROVIDER:MODEL" : ""}`,
    ],
  ]);
}

const isTraffic = (from: string): boolean => from === "traces" || from === "logs";

function describe(result: Import): ReturnType<typeof factsOf> {
  const { found, known, cases, conversations, errors, failedBefore, repeated, withSources, withFeedback, files } =
    result;
  const some = (...parts: (readonly [number, string])[]): string =>
    parts.flatMap(([amount, what]) => (amount > 0 ? `${grouped(amount)} ${what}` : [])).join(", ");
  return factsOf([
    [
      "Of these",
      some(
        [conversations, "with several turns"],
        [repeated, "with a repeated question"],
        [withSources, "with sources"],
        [withFeedback, "with feedback"],
      ),
    ],
    ["Failed", some([errors, "recorded as an error"], [failedBefore, "answered, but failed another time"])],
    ["Left out", some([known, "already there"], [found - known - cases, "by --only or --sample"])],
    ["Written", files.join(", ")],
  ]);
}

function personalData({ withPersonalData, withEmail, withPhone }: Import): string {
  const kinds = [
    withEmail > 0 && `an e-mail address (${grouped(withEmail)})`,
    withPhone > 0 && `a phone number (${grouped(withPhone)})`,
  ];
  const holders = `${count(withPersonalData, "case")} ${withPersonalData === 1 ? "holds" : "hold"}`;
  return `${holders} what looks like ${kinds.filter(Boolean).join(" or ")}. Read the files before you commit them.`;
}
