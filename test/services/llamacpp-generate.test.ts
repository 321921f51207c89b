import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bareme, folder } from "../support/command.ts";
import { describeData } from "../support/data.ts";
import { llamaProgram, startLlama } from "../support/llama.ts";

if (!llamaProgram) process.stderr.write('Skipped "drafting with llama.cpp": set BAREME_LLAMA_SERVER\n');

describe.runIf(llamaProgram)("drafting with llama.cpp", () => {
  describeData("gguf", "a model that only tells stories", () => {
    test("takes the schemas, has every draft dropped that a corpus can check, and is warned of without one", async () => {
      const { url, stop } = await startLlama();
      onTestFinished(stop);
      const generate = { draws: 2, model: { maxTokens: 400, temperature: 0 } };
      const cwd = folder({
        "corpus.json": { corpus: "docs", generate, verify: { counts: { factual: 1, unanswerable: 1 } } },
        "personas.json": { generate: { ...generate, personas: "grid.json" } },
        "grid.json": { personas: { pet: ["cat", "dog"] }, question: "A {{ pet }}.", truth: "Answer.", articles: true },
        "docs/badge.md": "A visitor's badge is valid for one day, and is returned at the front desk.",
      });
      const flags = ["--count", "2", "--model", "llamacpp:stories", "--model-url", url, "--out", "a.jsonl", "--json"];
      for (const suite of ["corpus.json", "personas.json"]) {
        const { code, json } = await bareme(cwd, ["generate", suite, "--corpus", "docs", ...flags]);
        expect({ code, ...json() }).toMatchObject({ code: 3, kept: 0, dropped: 4, errors: 0 });
        expect(json().usage.outputTokens).toBeGreaterThan(0);
      }
      expect(existsSync(join(cwd, "a.jsonl"))).toBe(false);
      const { code, stderr, json } = await bareme(cwd, ["generate", "personas.json", ...flags]);
      expect({ code, ...json() }).toMatchObject({ code: json().kept === 2 ? 0 : 3, unchecked: json().kept, errors: 0 });
      expect(stderr).toContain("some ground truths cite no article");
    });
  });
});
