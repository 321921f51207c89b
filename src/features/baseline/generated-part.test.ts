import { expect, test } from "vitest";
import { withGeneratedPart } from "./generated-part.ts";

const frame = { before: "# Title", after: "The end." };
const generated = (figure) =>
  `## Runs\n\n| Run | Rate |\n| --- | --: |\n| 1 | ${figure} |\n\n\`\`\`yaml\nmin: ${figure}\n\`\`\``;

test.each([
  "A remark.",
  "```yaml\nours: true\n```",
  "| Who | When |\n| --- | --- |\n| HR | May |",
  "Above.\n\n---\n\nBelow.",
  "- one\n  - two",
])("%j, added among the generated lines, survives two rewrites whole", (note) => {
  const edited = withGeneratedPart("", generated(0.5), frame).replace("| Run", `${note}\n\n| Run`);
  const rewritten = withGeneratedPart(withGeneratedPart(edited, generated(0.6), frame), generated(0.7), frame);
  expect(rewritten).toBe(withGeneratedPart("", generated(0.7), frame).replace("The end.", `${note}\n\nThe end.`));
});

test.each([
  ["trailing spaces", (page) => page.replaceAll("\n", "  \n")],
  ["no-break spaces", (page) => page.replaceAll(" ", "\u00a0")],
  ["decomposed accents", (page) => page.normalize("NFD")],
])("the generated part is still found after %s", (_, save) => {
  const rewritten = withGeneratedPart(save(withGeneratedPart("", generated(0.5), frame)), generated(0.7), frame);
  expect(rewritten.match(/0\.\d|rewrites|end\./g)).toEqual(["rewrites", "0.7", "0.7", "rewrites", "end."]);
});
