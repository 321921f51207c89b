import { invalid } from "../../core/errors.ts";
import { openOfficeFile } from "../office.ts";

const marks: Readonly<Record<string, string>> = { p: "\n\n", br: "\n", cr: "\n", tab: "\t", noBreakHyphen: "-" };
/** Tab stops, text that a tracked change moved away, and the copy of each text box that is kept for old programs. */
const unseen = /^(tabs|moveFrom|Fallback|rt)$/;

/** The body of a Word document, then its notes, headers and footers, with tracked changes accepted. */
export async function read(file: string): Promise<string> {
  const archive = await openOfficeFile(file, "docx");
  const body = archive.parts.find((part) => /^word\/document\d*\.xml$/.test(part));
  if (!body) throw invalid("is a zip archive, but not a Word document", { file, fix: "save it as docx or as PDF" });
  const margins = archive.parts.filter((part) => /^word\/(footnotes|endnotes|header|footer)\d*\.xml$/.test(part));
  let text = "";
  let hidden = 0;
  for (const part of [body, ...margins.sort()]) {
    archive.visit(part, {
      open(name) {
        if (unseen.test(name)) hidden++;
      },
      text(piece, path) {
        if (hidden === 0 && path.at(-1) === "t") text += piece;
      },
      close(name) {
        if (unseen.test(name)) hidden--;
        else if (hidden === 0 && Object.hasOwn(marks, name)) text += marks[name];
      },
    });
  }
  return text.replace(/\n{3,}/g, "\n\n").trim();
}
