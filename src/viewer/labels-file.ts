import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { invalid } from "../core/errors.ts";
import { isObject, jsonIn } from "../core/json.ts";
import { nameKey } from "../core/names.ts";
import { isLabelOn, type Label, labelsIn, type Subject } from "../features/calibrate/index.ts";
import { writeAtomically } from "../io/write.ts";
import { withFileLock } from "./file-lock.ts";
import { spellingIn } from "./raters.ts";

export const isBy = (label: Subject, rater = ""): boolean => nameKey(label.rater ?? "") === nameKey(rater);

const isLabelOf = (label: Subject, other: Subject): boolean => isLabelOn(label, other) && isBy(label, other.rater);

/** Adds a label in place of the rater's earlier one. */
export function saveLabel(file: string, given: Label & { readonly rater: string }): Promise<void> {
  return rewrite(file, (lines, labels) => {
    const label = { ...given, rater: spellingIn(labels, given.rater) };
    const kept = lines.filter((line) => !(line.label && isLabelOf(line.label, label)));
    return [...kept, { text: JSON.stringify(label) }];
  });
}

/** Gives the labels without a name to a rater. Where that makes two on one answer, the later one stands. */
export function claimUnnamed(file: string, name: string): Promise<void> {
  return rewrite(file, (lines, labels) => {
    const rater = spellingIn(labels, name);
    const signed = lines.map(({ text, label }): Line => {
      if (label === undefined || label.rater !== undefined) return { text, label };
      return { text: JSON.stringify({ ...JSON.parse(text), rater }), label: { ...label, rater } };
    });
    return signed.filter(({ label }, index) => {
      const isOwn = label && isBy(label, rater);
      return !(isOwn && signed.slice(index + 1).some((later) => later.label && isLabelOf(later.label, label)));
    });
  });
}

interface Line {
  readonly text: string;
  readonly label?: Label;
}

/** Reads the file and replaces it whole under one lock, so that neither another viewer nor a crash loses a line. */
function rewrite(file: string, change: (lines: readonly Line[], labels: readonly Label[]) => Line[]): Promise<void> {
  return withFileLock(file, async () => {
    const { labels } = await labelsIn(file);
    const byLine = new Map(labels.map((label) => [label.line, label]));
    const lines = (existsSync(file) ? await readFile(file, "utf8") : "")
      .split("\n")
      .map((text, index): Line => ({ text: text.trim(), label: byLine.get(index + 1) }))
      .filter(({ text }) => text !== "");
    if (lines.filter(({ text, label }) => label && isObject(jsonIn(text))).length !== labels.length) {
      throw invalid("does not hold one label a line", { file, fix: "write it as JSON Lines, or move it away" });
    }
    const content = change(lines, labels).map(({ text }) => `${text}\n`);
    await writeAtomically(file, content, { isPrivate: true });
  });
}
