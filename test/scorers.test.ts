import { describe, expect, test } from "vitest";
import { bareme, folder, jsonLines, rowsOf, spawned } from "./support/command.ts";

/** Runs `scorers` on recorded answers. Each entry is `id: [case, answer]`, and so is each row that comes back. */
async function evaluate(scorers, entries, { files, command = bareme, ...suite } = {}) {
  const pairs = Object.entries(entries);
  const cwd = folder({
    "suite.json": { name: "scorers", cases: "cases.jsonl", target: { recorded: "answers.jsonl" }, scorers, ...suite },
    "cases.jsonl": jsonLines(pairs.map(([id, [testCase]]) => ({ id, input: `question ${id}`, ...testCase }))),
    "answers.jsonl": jsonLines(
      pairs.map(([id, [, reply]]) => (typeof reply === "string" ? { id, answer: reply } : { id, ...reply })),
    ),
    ...files,
  });
  const run = await command(cwd, ["run", "suite.json", "--json"]);
  const rows = run.code === 2 ? [] : await rowsOf(cwd);
  const column = (metric) => Object.fromEntries(rows.map(({ id, scores }) => [id, scores[metric]]));
  return { ...run, rows: Object.fromEntries(rows.map((row) => [row.id, row])), column };
}

const errorsOf = (row) => JSON.stringify(row.errors);

describe("checks", () => {
  test("apply where their field is filled, or as listed, and say what was wrong", async () => {
    const { rows } = await evaluate([{ checks: { refusals: ["voyez les RH"] } }], {
      right: [{ must_include: ["25 jours"], must_not_include: ["30 jours"] }, "Vingt-cinq **jours**."],
      wrong: [{ must_include: ["25 jours", "an"], must_not_include: ["30 jours"] }, "30 jours par an."],
      listed: [{ must_include: ["oui"], must_not_include: ["non"], checks: ["contient"] }, "Oui et non."],
      declines: [{ checks: ["refus"] }, "Voyez les RH."],
      invents: [{ expect_refusal: true }, "La prime est de 200 €."],
      timid: [{ expect_refusal: false }, "Je ne sais pas."],
      empty: [{ expect_refusal: true }, ""],
      json: [{ must_include: ["25 jours"] }, { answer: { text: "Total :\n25\njours" } }],
    });
    expect(Object.fromEntries(Object.values(rows).map(({ id, scores }) => [id, scores]))).toEqual({
      right: { contains: 1, forbidden: 1, refused: 0, pass: 1 },
      wrong: { contains: 0, forbidden: 0, refused: 0, pass: 0 },
      listed: { contains: 1, refused: 0, pass: 1 },
      declines: { refusal: 1, refused: 1, pass: 1 },
      invents: { refusal: 0, refused: 0, pass: 0 },
      timid: { refusal: 0, refused: 1, pass: 0 },
      empty: { refusal: 0, refused: 0, pass: 0 },
      json: { contains: 1, refused: 0, pass: 1 },
    });
    expect(rows.wrong.reasons).toMatchObject({ contains: 'missing "25 jours"', forbidden: 'says "30 jours"' });
  });

  test("citation reads the citations, or else the text, and never what was only retrieved", async () => {
    const citing = (...sources) => ({ sources, checks: ["citation"] });
    const { column, rows } = await evaluate(["checks"], {
      listed: [citing("leave"), { answer: "Oui.", citations: [{ filename: "hr/Leave.pdf" }] }],
      other: [citing("leave"), { answer: "See leave.", citations: ["vpn"] }],
      named: [citing("PR-QA-009.md"), { answer: "Oui [Source: pr‑qa‑009.pdf].", citations: [] }],
      escaped: [citing("DR_RISK"), "Voir _DR\\_RISK_."],
      japanese: [citing("就業規則"), "就業規則によると25日です。"],
      longer: [citing("leave-2026"), "See leave-2026-draft, old-leave-2026 and leave-20261."],
      version: [citing("guide-v1"), "See guide-v1.2."],
      partial: [citing("leave", "vpn"), "See leave."],
      retrieved: [citing("leave"), { answer: "Oui.", sources: ["leave"] }],
      nameless: [citing("leave"), { answer: "Oui.", citations: [{ page: 3 }] }],
      refusing: [citing("leave.pdf"), "I could not find leave.pdf."],
      toRefuse: [{ ...citing("leave.pdf"), expect_refusal: true }, "I could not find that in leave.pdf."],
    });
    expect(column("citation")).toEqual({
      ...{ listed: 1, named: 1, escaped: 1, japanese: 1, toRefuse: 1 },
      ...{ other: 0, refusing: 0, longer: 0, version: 0, partial: 0, retrieved: 0, nameless: undefined },
    });
    expect(rows.partial.reasons.citation).toBe('does not cite "vpn"');
    expect(errorsOf(rows.nameless)).toContain("none of the target's citations names a document");
  });
});

describe("retrieval", () => {
  const found = (sources) => ({ answer: "", sources });

  test("counts the chunks of a document once, before k cuts, and gives recall per list", async () => {
    const { rows } = await evaluate([{ retrieval: { k: 3 } }, "checks"], {
      chunks: [{ sources: ["a", "b"] }, found(["x.pdf#page=1", "x.pdf#page=2", "a.md", "a.pdf", "y", "b"])],
      short: [{ sources: ["a"] }, found(["a"])],
      mention: [{ sources: ["a"] }, found([{ source: "x", text: "a" }])],
      nothing: [{ sources: ["a"] }, found([])],
      lists: [{ sources: ["a", "b"] }, found({ vector: ["a", "b"], keyword: ["b"] })],
      none: [{ expect_refusal: true }, found(["a"])],
      wiki: [{ sources: ["a"] }, found(["x", "y", "a"].map((name) => ({ source: "wiki", document_id: name })))],
      titled: [{ sources: ["a"] }, found([{ id: "a", title: "Leave" }])],
    });
    expect(rows.wiki.scores.mrr).toBe(1 / 3);
    expect(errorsOf(rows.titled)).toMatch(/under id.*give it as doc_id/);
    const second = 1 / Math.log2(3);
    expect(rows.chunks.scores).toMatchObject({ recall: 0.5, precision: 1 / 3, mrr: 0.5, map: 0.25 });
    expect(rows.chunks.scores.ndcg).toBeCloseTo(second / (1 + second), 10);
    expect(rows.chunks.reasons.recall).toBe('the top 3 lacks "b"');
    expect(rows.short.scores).toMatchObject({ recall: 1, precision: 1 / 3, mrr: 1, ndcg: 1, map: 1 });
    for (const { scores } of [rows.mention, rows.nothing]) {
      expect(scores).toEqual({ recall: 0, precision: 0, mrr: 0, ndcg: 0, map: 0, refused: 0 });
    }
    expect(rows.lists.scores).toMatchObject({ recall: 1, "recall.vector": 1, "recall.keyword": 0.5 });
    expect(rows.none.scores).not.toHaveProperty("recall");
  });

  test("sources that are absent or nameless are errors, so a gate cannot pass on the other cases", async () => {
    const expecting = { sources: ["a"] };
    const run = await evaluate(
      ["retrieval"],
      { right: [expecting, found(["a"])], silent: [expecting, "a"], nameless: [expecting, found([{ path: "a" }])] },
      { gates: [{ metric: "recall", min: 0.9 }] },
    );
    expect(run.code).toBe(3);
    expect(run.json().metrics.recall).toMatchObject({ scored: 1, errors: 2 });
    expect(errorsOf(run.rows.silent)).toContain("have it return { answer, sources }");
    expect(errorsOf(run.rows.nameless)).toMatch(/has the keys .+path.+ Give each one of filename, /);
  });
});

test("exact compares the whole answer, strictly or loosely, with a field or any of its list", async () => {
  const { column } = await evaluate(
    ["exact", { exact: { name: "loose", loose: true } }, { exact: { name: "any", field: "aliases" } }],
    {
      same: [{ reference: "Été" }, " E\u0301te\u0301\n"],
      typeset: [{ reference: "25 jours" }, "**Vingt-cinq jours.**"],
      longer: [{ reference: "Paris" }, "Paris, France"],
      plural: [{ reference: "audit" }, "audits"],
      sign: [{ reference: "5" }, "-5"],
      json: [{ reference: '{"a": 1, "b": [2]}' }, { answer: { b: [2], a: 1 } }],
      alias: [{ aliases: ["NYC", "New York"] }, "New York"],
    },
  );
  expect(column("exact")).toEqual({ same: 1, typeset: 0, longer: 0, plural: 0, sign: 0, json: 1 });
  expect(column("loose")).toEqual({ same: 1, typeset: 1, longer: 0, plural: 0, sign: 0, json: 1 });
  expect(column("any")).toEqual({ alias: 1 });
  expect(column("pass")).toMatchObject({ same: 1, typeset: 0, alias: 1 });
});

test("regex requires or forbids a pattern", async () => {
  const email = { name: "private", pattern: "[a-z]+\\@example\\.org", flags: "i", forbid: true };
  const { column, rows } = await evaluate([{ regex: "^\\p{Lu}.*\\.$" }, { regex: email }], {
    right: [{}, "Écrivez aux RH.\n"],
    wrong: [{}, "écrivez à RH@example.org"],
  });
  expect([column("regex"), column("private"), column("pass")]).toEqual(Array(3).fill({ right: 1, wrong: 0 }));
  expect(rows.wrong.reasons.private).toContain('says "RH@example.org"');
});

test("a pattern that backtracks without end costs its own step, in a regex or a schema", async () => {
  const pattern = '^"?(a+)+"?$';
  const { code, rows } = await evaluate([{ regex: pattern }, { schema: { schema: { type: "string", pattern } } }], {
    endless: [{}, `"${"a".repeat(60)}!"`],
    after: [{}, '"aaa"'],
  });
  expect(code).toBe(3);
  expect(rows.endless.scores).toEqual({});
  expect(errorsOf(rows.endless).match(/ran for over 1 s/g).length).toBeGreaterThanOrEqual(2);
  expect(rows.after.scores).toEqual({ regex: 1, schema: 1, pass: 1 });
});

test("schema validates a value, JSON text or a fenced block, by the schema's own draft", async () => {
  const leave = {
    type: "object",
    required: ["days"],
    properties: { days: { type: "integer", maximun: 30 }, from: { type: "string", format: "date" } },
    additionalProperties: false,
  };
  const pair = { $schema: "http://json-schema.org/draft-07/schema#", type: "array", items: [{ type: "number" }] };
  const run = await evaluate(
    [{ schema: "leave.json" }, { schema: { name: "pair", schema: pair } }],
    {
      value: [{}, { answer: { days: 25 } }],
      fenced: [{}, '```json\n{"days": 25, "from": "2026-01-31"}\n```'],
      wrong: [{}, '{"days": "25", "from": "soon", "extra": 1}'],
      cut: [{}, '{"days": 25'],
      list: [{}, '[1, "a"]'],
    },
    { files: { "leave.json": leave } },
  );
  expect(run.column("schema")).toEqual({ value: 1, fenced: 1, wrong: 0, cut: 0, list: 0 });
  expect(run.column("pair")).toMatchObject({ value: 0, list: 1 });
  expect(run.rows.wrong.reasons.schema).toMatch(/"extra".*\/days must be integer.*\/from must match format/);
  expect(run.rows.cut.reasons.schema).toContain("is not JSON");
  expect(run.stderr).toContain('unknown keyword: "maximun"');
});

describe("a user's own function", () => {
  test("gives a verdict, a score, a skip or an error, and never a clamped number", async () => {
    const source = `
      const results: Record<string, unknown> = {
        yes: true, no: { score: false, reason: "too curt" }, half: 0.5, over: 1.5, nan: NaN, text: "1", nil: null,
      };
      export default async function tone(testCase: { id: string }) {
        if (testCase.id === "throws") throw new Error("no dictionary");
        return results[testCase.id];
      }
      export const length = (_: unknown, answer: { text: string }) => answer.text.length;`;
    const ids = ["yes", "no", "half", "over", "nan", "text", "nil", "throws", "skips"];
    const run = await evaluate(
      [{ module: "own.ts" }, { module: { file: "own.ts:length", scale: [0, 10], passAt: 2 } }],
      Object.fromEntries(ids.map((id) => [id, [{}, id === "skips" ? "." : id]])),
      { files: { "own.ts": source } },
    );
    expect(run.column("tone")).toEqual({ yes: 1, no: 0, half: 0.5 });
    expect(run.json().metrics.tone).toMatchObject({ scored: 3, errors: 5, skipped: 1 });
    expect(run.column("length")).toMatchObject({ yes: 3, skips: 1 });
    expect(run.column("pass")).toEqual({ yes: 1, no: 0, half: 1, skips: 0 });
    expect(run.rows.no.reasons.tone).toBe("too curt");
    expect(errorsOf(run.rows.over)).toContain("tone returned 1.5: return a boolean, a number from 0 to 1");
    expect(errorsOf(run.rows.throws)).toContain("no dictionary");
  });

  test("is named after its file when it has no name, and cannot alter what other scorers see", async () => {
    const { rows } = await evaluate(
      [{ module: "rules/first-source.mjs" }, "retrieval"],
      { one: [{ sources: ["a"] }, { answer: "", sources: ["a"] }] },
      {
        files: { "rules/first-source.mjs": 'export default (_, answer) => answer.sources.shift() === "a";' },
        // Vitest names a default export itself.
        command: spawned,
      },
    );
    expect(rows.one.scores).toMatchObject({ "first-source": 1, recall: 1 });
  });
});

test.each([
  [{ regex: "(?i)oui" }, "write flags: i"],
  [{ schema: { schema: { type: "text" } } }, "not a valid JSON Schema"],
  [{ schema: "broken.json" }, "broken.json:"],
  [{ module: "own.mjs" }, "own.mjs:NAME"],
  [{ module: { file: "own.mjs:tone", passAt: 4 } }, "passAt 4 is outside its scale"],
])("%j is refused before the run, with its fix", async (scorer, message) => {
  const files = { "broken.json": '{\n"type": [', "own.mjs": "export const tone = () => true;" };
  const { code, stderr } = await evaluate([scorer], { one: [{}, "oui"] }, { files });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("headings are found however they are set, but not in prose, and decide nothing", async () => {
  const { column, rows } = await evaluate([{ headings: ["Délai Légal", ["Non-Conformité", "Sanctions"]] }], {
    bullets: [{}, "• **Délai Legal**: 30 jours\n• **NON CONFORMITÉ :** amende"],
    titles: [{}, "### 1. Délai légal\r\n30 jours\r\n\r\nb) Sanctions\r\namende"],
    table: [{}, "| Délai légal | 30 jours |\n| ⚠️ Sanctions (pénales) | amende |"],
    inline: [{}, "Voici. Délai légal : 30 jours • Sanctions – amende"],
    prose: [{}, "Délai légal dépassé, voici les sanctions : une amende."],
    half: [{}, "- Délai légal : 30 jours"],
  });
  expect(column("format")).toEqual({ bullets: 1, titles: 1, table: 1, inline: 1, prose: 0, half: 0 });
  expect(rows.half.reasons.format).toBe('has no heading "Non-Conformité"');
  expect(rows.half.scores).not.toHaveProperty("pass");
});

test("references is the share of the truth's articles that the answer cites", async () => {
  const truth = { delai: "article L. 441-10 du Code de commerce", impact: "articles 1103 et 1231-5 du Code civil" };
  const { column, rows } = await evaluate([{ references: { fields: ["delai", "impact"] } }, { regex: "." }], {
    all: [truth, "C. com., art. L441-10 ; art. 1103, 1104 et 1231-5 C. civ."],
    some: [truth, "Article L. 441-1 du Code de commerce, article 1103 du Code civil, article 1231-5 du CGI."],
    uncited: [{ delai: "Selon les usages." }, "article 1103"],
  });
  expect(column("references")).toEqual({ all: 1, some: 1 / 3 });
  expect(rows.some.reasons.references).toBe("does not cite L441-10 (Code de commerce), 1231-5 (Code civil)");
  expect(rows.some.scores.pass).toBe(1);
});

// In quadratic time, any one of these would outlast the test by hours.
test("answers of 1 MB, made of what each parser looks for, go through every check", async () => {
  const units = ["25 ", " ", "\u0301\u0323", "二", "leave-2026x", "article 1, ", "Délai "];
  const testCase = {
    reference: "article 1240 du Code civil",
    must_include: ["25 jours"],
    must_not_include: ["vingt mois"],
    sources: ["leave-2026"],
    checks: ["contains", "forbidden", "citation"],
  };
  const ending = "\nDélai : 25 jours, article 1240 du Code civil [leave-2026].";
  const entries = units.map((unit, index) => [
    `big${index}`,
    [testCase, unit.repeat(1e6 / Buffer.byteLength(unit)) + ending],
  ]);
  const scorers = [
    ...["checks", "references", { headings: ["Délai"] }, { regex: "25 jours" }],
    ...[{ exact: { loose: true } }, { schema: { schema: { type: "object" } } }],
  ];
  const { metrics } = (await evaluate(scorers, Object.fromEntries(entries))).json();
  for (const name of ["contains", "forbidden", "citation", "references", "format", "regex", "exact", "schema"]) {
    const mean = name === "exact" || name === "schema" ? 0 : 1;
    expect(metrics[name], name).toMatchObject({ mean, scored: units.length });
  }
});
