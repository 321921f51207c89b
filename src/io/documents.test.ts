import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/support/command.ts";
import { encode, pdf, zip } from "../../test/support/saved-as.ts";
import { readDocuments } from "./documents.ts";

async function read(corpus) {
  const [texts, notes, problems] = [{}, [], []];
  const options = { notify: (note) => notes.push(note), onProblem: (problem) => problems.push(problem) };
  for await (const { path, text } of readDocuments(corpus, options)) texts[path] = text;
  return { texts, notes, problems };
}

test("every kind of document is read from nested folders, and clutter is not", async () => {
  const word = `<w:document><w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>25 jo</w:t></w:r>
    <w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:r><w:t>urs</w:t><w:tab/><w:t>R&amp;D</w:t></w:r></w:p></w:document>`;
  const page = `<meta charset="windows-1252"><style>p { color: red }</style><h1>Cong&eacute;s</h1><script>no()</script>
    <p>25&nbsp;<b>jo</b>urs
    à l’an</p><table><tr><td>a<td>b</table>`;
  const { texts, problems } = await read(
    folder({
      "a.md": "# Congés\r\n",
      "rh/2026/b.TXT": encode("有給休暇は25日です。", "shift_jis"),
      "rh/c.html": encode(page, "windows-1252"),
      "rh/d.pdf": pdf(["Délai de 45 jours", "Page deux"]),
      "rh/e.docx": zip({ "word/document.xml": word, "word/footnotes.xml": "<n><w:p><w:t>Note</w:t></w:p></n>" }),
      "rh/~$e.docx": "lock",
      "rh/logo.png": "image",
      ".git/config": "hidden",
    }),
  );
  expect(problems).toEqual([]);
  expect(texts).toEqual({
    "a.md": "# Congés\n",
    "rh/2026/b.TXT": "有給休暇は25日です。",
    "rh/c.html": "Congés\n\n25\u00a0jours à l’an\n\na\tb",
    "rh/d.pdf": "Délai de 45 jours\n\nPage deux",
    "rh/e.docx": "25 jours\tR&D\n\nNote",
  });
});

test("a document that cannot be read is still listed, with a warning that names the cause", async () => {
  const files = { "cut.pdf": "%PDF-1.4\n1 0", "old.doc": Buffer.from("d0cf11e0", "hex"), "scan.pdf": pdf([""]) };
  const { texts, problems } = await read(folder(files));
  expect(Object.entries(texts)).toEqual(Object.keys(files).map((name) => [name, undefined]));
  expect(problems.map(({ severity, message }) => `${severity} ${message}`)).toEqual([
    expect.stringMatching(/^warning cannot be read as a PDF/),
    expect.stringMatching(/^warning .*old format/),
    expect.stringMatching(/^warning .*no text layer/),
  ]);
});

test("a PDF that is mostly scanned is pointed out", async () => {
  const { notes } = await read(folder({ "a.pdf": pdf(["Cover", "", ""]) }));
  expect(notes).toEqual([expect.stringContaining("2 of its 3 pages have no text layer")]);
});

test.skipIf(process.platform === "win32")("a loop of links ends, and a broken link is a warning", async () => {
  const corpus = folder({ "a/b.md": "b" });
  symlinkSync(corpus, join(corpus, "a/loop"));
  symlinkSync("nowhere", join(corpus, "c.md"));
  expect(await read(corpus)).toMatchObject({ texts: { "a/b.md": "b" }, problems: [{ severity: "warning" }] });
});

test("a corpus that is missing is an error", async () => {
  await expect(read(join(folder(), "documents"))).rejects.toThrow("this folder does not exist");
});
