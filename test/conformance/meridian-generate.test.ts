import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, parseLines } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";
import { invention, serveDrafter } from "../support/drafter.ts";

const counts = { factual: 35, reference_lookup: 7, multi_hop: 9, cross_lingual: 5, acronym: 3, unanswerable: 6 };

describeData("meridian", "drafting from the Meridian corpus", () => {
  test("every kept case verifies, and every invented or repeated draft is dropped", async () => {
    const corpus = dataPath("meridian/corpus/md");
    const cwd = folder({
      "suite.json": { cases: "set.jsonl", corpus, verify: { counts }, target: { command: ["rag"] } },
    });
    const sent = { all: 0, invented: 0, repeat: 0 };
    let last: object | undefined;
    const model = await serveDrafter((draft, prompt) => {
      const isFactual = prompt.includes("that one fact in the passage answers, such as");
      if (++sent.all % 5 === 0) {
        sent.invented++;
        return { ...draft, evidence: draft.evidence.map(({ source }) => ({ source, quote: invention })) };
      }
      if (sent.all % 7 === 0 && isFactual && last) {
        sent.repeat++;
        return last;
      }
      if (isFactual) last = draft;
      return draft;
    });
    const flags = ["--out", "set.jsonl", "--concurrency", "1", "--json", ...model.flags];
    const { code, json } = await bareme(cwd, ["generate", "suite.json", ...flags]);
    const drops = Object.fromEntries(json().drops.map(({ reason, count }) => [reason, count]));
    expect(sent.repeat).toBeGreaterThan(2);
    expect(drops).toMatchObject({ invented: sent.invented, repeat: sent.repeat });
    expect({ code, ...json() }).toMatchObject({ code: 0, kept: 65, unused: [] });

    const text = readFileSync(join(cwd, "set.jsonl"), "utf8");
    expect(text).not.toContain(invention);
    for (const { category, sources = [], lang } of parseLines(text)) {
      expect(sources).toHaveLength({ multi_hop: 2, unanswerable: 0 }[category] ?? 1);
      if (sources.length !== 1) continue;
      const isEnglish = / the .* the /.test(readFileSync(join(corpus, `${sources[0]}.md`), "utf8"));
      expect(lang).toBe(isEnglish === (category === "cross_lingual") ? "fr" : "en");
    }
    const verified = (await bareme(cwd, ["verify", "suite.json", "--json"])).json();
    expect(verified).toMatchObject({ valid: true, categories: counts, documents: 25, unreviewed: 65, problems: [] });
  });
});
