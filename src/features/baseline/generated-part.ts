import { hashOf } from "../../core/hash.ts";

// An editor or a formatter may change the markers' spaces and the form of their accent.
const opening = /<!--\s*Bar\S+\s+rewrites\s+from\s+here[^>]*?\[([\da-f]*)\]\s*-->/;
const closingMark = /<!--\s*Bar\S+\s+rewrites\s+to\s+here\.\s*-->|$/;
const closing = "<!-- Barème rewrites to here. -->";
const markLength = 5;
/** A fence or a rule, which belongs to whoever wrote the lines around it. */
const layout = /^(?:```\w*|[\s|:*_-]*)$/;

/** A line's fingerprint, blind to how a Markdown formatter pads or escapes it. */
const markOf = (line: string): string => hashOf(line.normalize().replace(/[\s\\*_:-]/g, "")).slice(0, markLength);

/**
 * Puts generated text into a Markdown file that people also write in. What stands outside the markers stays in
 * place. The opening marker lists the generated lines, so a line that someone added among them moves to just after.
 * `frame` gives the text to put around the generated part the first time.
 */
export function withGeneratedPart(
  existing: string,
  generated: string,
  frame: { before: string; after: string },
): string {
  const marks = [...new Set(generated.split("\n").map(markOf))].join("");
  const part = `<!-- Barème rewrites from here, and keeps what you add. [${marks}] -->\n\n${generated.trim()}\n\n${closing}`;
  const found = opening.exec(existing);
  if (found === null) return `${existing.trim() || frame.before}\n\n${part}\n\n${frame.after}\n`;

  const rest = existing.slice(found.index + found[0].length);
  const end = rest.search(closingMark);
  const ours = new Set(found[1]?.match(new RegExp(`.{${markLength}}`, "g")));
  const isOurs = (line: string): boolean => line.trim() !== "" && ours.has(markOf(line));
  const theirs = rest
    .slice(0, end)
    .split(/\n[^\S\n]*\n/)
    .map((block) => block.split("\n"))
    .map((lines) =>
      lines.some((line) => isOurs(line) && !layout.test(line)) ? lines.filter((line) => !isOurs(line)) : lines,
    )
    .map((lines) => lines.join("\n").replace(/^\n+|\n+$/g, ""))
    .filter((block) => block.trim() !== "")
    .join("\n\n");
  return (
    existing.slice(0, found.index) +
    part +
    (theirs && `\n\n${theirs}`) +
    (rest.slice(end).replace(closingMark, "") || "\n")
  );
}
