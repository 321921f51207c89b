import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/support/command.ts";
import { encode } from "../../test/support/saved-as.ts";
import { readText } from "./text.ts";

async function read(bytes, encoding) {
  const notes = [];
  const file = join(folder({ "prompt.txt": bytes }), "prompt.txt");
  return { text: await readText(file, { encoding, notify: (note) => notes.push(note) }), notes };
}

const french = "L’employé a droit à 25 jours de congés, soit « 3,5 € » par œuvre.";
const japanese = "仕事の熱意を取り戻すためのアイデアを5つ挙げてください。";

describe("encodings", () => {
  test.each(["utf-8", "utf-16le", "utf-16be"])("%s with a byte-order mark is read without a word", async (name) => {
    expect(await read(encode(`\ufeff${french}${japanese}😀`, name))).toEqual({
      text: `${french}${japanese}😀`,
      notes: [],
    });
  });

  test.each([
    ...[
      french,
      "Comment ça va, après les congés ?",
      "élément",
      "créée",
      "l’été",
      "It’s a “test” – ok",
      "Élève",
      "12 €",
      "n° 5",
      "“Oui”",
      "Größe",
      "¿Qué año?",
      "l’état « validé\u00a0»",
    ].map((text) => ["Windows-1252", text]),
    ...[
      japanese,
      "東京",
      "はい",
      "質問,回答",
      "API仕様",
      "VPNの設定",
      "iPhoneの価格は？",
      "ｶﾀｶﾅで書く",
      "日本",
      "表示\\能力",
      "つづく",
    ].map((text) => ["Shift_JIS", text]),
    ["Macintosh", "L’employé a droit à des congés, même après la période d’essai."],
    ["EUC-JP", japanese],
    ["UTF-16LE", french],
    ["UTF-16BE", french],
    ["UTF-16LE", japanese],
    ["UTF-16BE", japanese],
  ])("%s is recognised and announced in %s", async (name, text) => {
    const found = await read(encode(`${text}\n`, name.toLowerCase()));
    expect(found).toEqual({ text: `${text}\n`, notes: [expect.stringContaining(`read as ${name}`)] });
  });

  test.each([
    ["utf-8", french + japanese],
    ["windows-1252", french],
    ["shift_jis", japanese],
  ])("%s that comes after megabytes of ASCII is not garbled", async (name, end) => {
    const { text } = await read(encode(`${"plain words\n".repeat(200_000)}${end}`, name));
    expect(text.slice(-end.length - 6)).toBe(`words\n${end}`);
  });

  test.each(["BM25 classe les résultats", "ID3", "# coding: cp1252\nété", "\x1b[1mbold"])(
    "%j is UTF-8, whatever it starts like",
    async (text) => expect(await read(text)).toEqual({ text, notes: [] }),
  );

  test.each([
    ["gbk", "这是由程序生成的合成语料库"],
    ["windows-1250", "Zażółć gęślą jaźń"],
    ["windows-1251", "Сколько дней отпуска?"],
  ])("%s is read when it is named", async (name, text) => {
    expect(await read(encode(text, name), name)).toEqual({ text, notes: [] });
  });

  test("a byte-order mark wins over a name", async () => {
    expect((await read(`\ufeff${french}`, "windows-1252")).text).toBe(french);
  });

  test.each(["cp932", "Shift-JIS", "sjis"])("the name %s is understood", async (name) => {
    expect((await read(encode(japanese, "shift_jis"), name)).text).toBe(japanese);
  });

  test("an unknown name, and a wrong one, are errors", async () => {
    await expect(read("a", "klingon")).rejects.toThrow('the encoding "klingon" is unknown');
    await expect(read(encode(`a\n${french}`, "windows-1252"), "utf8")).rejects.toThrow("prompt.txt:2  is not valid");
  });

  test("UTF-8 that is read as something else on request gets a warning", async () => {
    expect((await read("où", "latin-1")).notes).toEqual([expect.stringContaining("in the wrong encoding")]);
  });

  test("a file that mixes two encodings is refused, with a line", async () => {
    const mixed = Buffer.concat([Buffer.from("congés\nété\n"), encode("délai\n", "windows-1252")]);
    await expect(read(mixed)).rejects.toThrow(/prompt.txt:1 .*mixes two/);
    const late = Buffer.concat([Buffer.from("congés\n".repeat(50_000)), encode("délai\n", "windows-1252")]);
    await expect(read(late)).rejects.toThrow(/prompt.txt:50001 .*mixes two/);
    const early = Buffer.concat([encode("délai\n".repeat(50_000), "windows-1252"), Buffer.from("congés\n")]);
    await expect(read(early)).rejects.toThrow(/prompt.txt:50001 .*mixes two/);
    await expect(read(Buffer.from(japanese).subarray(0, -1))).rejects.toThrow("cut short");
  });

  test.each([
    ["windows-1252", "input,must_not_include\nOù est mon dossier ?,déjà\n"],
    ["windows-1252", "input,must_not_include\nOù est mon dossier ?,déjà\nOù aller à midi ?,là\n"],
    ["shift_jis", `input,must_not_include\n${"What does this plan cost us?,500円\n".repeat(30)}`],
  ])("too little %s to tell it by is refused, and read once it is named", async (name, text) => {
    await expect(read(encode(text, name))).rejects.toThrow(/prompt.txt:2 .*makes no sense/);
    expect((await read(encode(text, name), name)).text).toBe(text);
  });

  test("text that was garbled before it got here is pointed out", async () => {
    expect((await read("congÃ©s")).notes).toEqual([expect.stringContaining('holds "Ã©"')]);
  });

  test("a stray NUL does not make a text binary", async () => {
    expect(await read("Is a stray\0NUL a problem here?")).toEqual({
      text: "Is a stray\0NUL a problem here?",
      notes: [],
    });
  });
});

test("every kind of line end becomes a line feed, even across two reads", async () => {
  expect((await read("a\r\nb\rc\nd\r\r\ne\r")).text).toBe("a\nb\nc\nd\ne\n");
  const padding = "x".repeat(65_535);
  expect((await read(`${padding}\r\ny`)).text).toBe(`${padding}\ny`);
});

test("a missing file, a folder and a binary file are each named as such", async () => {
  const here = folder();
  await expect(readText(join(here, "none.txt"), {})).rejects.toThrow("none.txt  this file does not exist");
  await expect(readText(here, {})).rejects.toThrow("it is a folder");
  await expect(read(gzipSync(french.repeat(9) + japanese))).rejects.toThrow("binary data");
  await expect(read(Uint8Array.from({ length: 999 }, (_, at) => (at * 97) % 256))).rejects.toThrow("binary data");
});
