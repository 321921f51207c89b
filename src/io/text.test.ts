import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/support/command.ts";
import { encode, pdf } from "../../test/support/saved-as.ts";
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
      "Comment ça va ?",
      "élément",
      "créée",
      "l’été",
      "l’eau",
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
      "猫",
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
    ["UTF-16LE", french],
    ["UTF-16BE", french],
    ["UTF-16LE", japanese],
    ["UTF-16BE", japanese],
  ])("%s is recognised and announced in %s", async (name, text) => {
    const found = await read(encode(`${text}\n`, name.toLowerCase()));
    expect(found).toEqual({ text: `${text}\n`, notes: [expect.stringContaining(`read as ${name}`)] });
  });

  test("an accent that comes after megabytes of ASCII still settles the encoding", async () => {
    const text = `${"plain words\n".repeat(200_000)}congés`;
    expect((await read(encode(text, "windows-1252"))).text.endsWith("words\ncongés")).toBe(true);
  });

  test.each([
    ["euc-jp", japanese],
    ["gbk", "这是由程序生成的合成语料库"],
    ["windows-1251", "Сколько дней отпуска?"],
  ])("%s is refused until it is named", async (name, text) => {
    await expect(read(encode(text, name))).rejects.toThrow(/could not be recognised.*`encoding`/s);
    expect(await read(encode(text, name), name)).toEqual({ text, notes: [] });
  });

  test.each(["cp932", "Shift-JIS", "sjis"])("the name %s is understood", async (name) => {
    expect((await read(encode(japanese, "shift_jis"), name)).text).toBe(japanese);
  });

  test("an unknown name, and a wrong one, are errors", async () => {
    await expect(read("a", "klingon")).rejects.toThrow('the encoding "klingon" is unknown');
    await expect(read(encode(`a\n${french}`, "windows-1252"), "utf8")).rejects.toThrow("prompt.txt:2  is not valid");
  });

  test("UTF-8 that is read as something else on request gets a warning", async () => {
    expect((await read("où", "latin-1")).notes).toEqual([expect.stringContaining("looks like UTF-8")]);
  });

  test("a file that mixes two encodings is refused at the line where they part", async () => {
    const mixed = Buffer.concat([Buffer.from("congés\nété\n"), encode("délai\n", "windows-1252")]);
    await expect(read(mixed)).rejects.toThrow(/prompt.txt:3 .*mixes two/);
    await expect(read(Buffer.from(japanese).subarray(0, -1))).rejects.toThrow("cut short");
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
  await expect(read(pdf(["a"]))).rejects.toThrow("it is a PDF");
  await expect(read(Uint8Array.from({ length: 999 }, (_, at) => (at * 97) % 256))).rejects.toThrow("binary data");
});
