import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, jsonLines, launch, parseLines, root } from "./command.ts";
import { completion, promptOf, serve } from "./server.ts";

export const rubrics = [
  "action_requise",
  "delai_legal",
  "documents_obligatoires",
  "impact_financier",
  "consequences_non_conformite",
];

const byRubric = (value) => Object.fromEntries(rubrics.map((key, index) => [key, value(key, index)]));

/** Made-up cases. Each question holds its `sample_idx`, and each ground truth cites two articles. */
export const legalCases = (count) =>
  Array.from({ length: count }, (_, index) => ({
    question: `Cas ${index} : que doit faire la société ?`,
    scenario_type: index % 2 ? "travail" : "contrats",
    ...byRubric((key, rank) => `Attendu ${key} parce que l'article L. 441-${rank ? 10 : 9} du Code de commerce.`),
  }));

export const sampleIn = (text) => Number(/Cas (\d+) :/.exec(text)?.[1]);

export const fiveHeadings = [
  "• Action Requise: payer parce que l'art. L441-10 C. com. l'impose.",
  "• Délai Legal: trente jours.",
  "• Documents Obligatoires: la facture.",
  "• Impact Financier: quarante euros.",
  "• Conséquences Non-Conformité: une amende.",
].join("\n");

/** A verdict in the benchmark's form. Its own global score is wrong on purpose. */
export const verdict = (scores) =>
  JSON.stringify({
    score_global: 1,
    scores: byRubric((_, index) => scores[index] ?? scores),
    justifications: byRubric((key) => `Motif ${key}`),
  });

/**
 * A folder set up for `lae-eval`, with a model on a plain endpoint and a judge on Azure's path.
 * `answer(sample, request)` gives the model's reply, and `judge(sample, request)` a verdict's text or a whole reply.
 */
export async function laeProject({ count = 4, cases = legalCases(count), files = {}, env = {}, ...given } = {}) {
  const behave = { answer: () => ({ generated_text: fiveHeadings }), judge: () => verdict(50), ...given };
  const model = await serve((request) => behave.answer(sampleIn(request.text), request));
  const judge = await serve(async (request) => {
    const result = await behave.judge(sampleIn(promptOf(request)), request);
    return typeof result === "string" ? completion(result) : result;
  });
  const variables = {
    MODEL_ENDPOINT: `${model.url}/generate`,
    MODEL_NAME: "org/my-model:1.5",
    AZURE_OPENAI_ENDPOINT: `${judge.url}/`,
    AZURE_OPENAI_API_KEY: "azure-key-0123456789",
    HF_ENDPOINT: model.url,
    HF_HUB_OFFLINE: "1",
    ...env,
  };
  const dotEnv = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  const cwd = folder({ ".env": dotEnv.join(""), "cases.jsonl": jsonLines(cases), ...files });
  const results = join(cwd, env.RESULTS_DIR ?? "results/org_my_model_1_5");
  const read = (name) => readFileSync(join(results, name), "utf8");
  const start = (args, more) => launch(process.execPath, [join(root, "dist/lae-eval.js"), ...args], { cwd, env: more });
  return {
    ...{ cwd, results, model, judge, behave, read, start },
    lae: (args, more) => start(args, more).ended,
    run: (args = [], more = {}) => start(["run", "--dataset", "cases.jsonl", ...args], more).ended,
    summary: () => JSON.parse(read("evaluation_summary.json")),
    lines: () => parseLines(read("detailed_results.jsonl")),
    asked: () => model.requests.map(({ text }) => sampleIn(text)).sort((a, b) => a - b),
  };
}

/** A result as the Python tool writes it. */
export const pythonResult = (index, score, reason = "Conforme.", metadata = {}) => ({
  sample_idx: index,
  question: legalCases(index + 1)[index].question,
  ground_truth: byRubric(() => "Attendu."),
  model_response: metadata.error ? `ERROR: ${metadata.error}` : "Réponse.",
  evaluation: { score_global: score, scores: byRubric(() => score), justifications: byRubric(() => reason) },
  metadata: { generation_time: 1, evaluation_time: 2, total_time: 3, timestamp: "2026-01-01T00:00:00", ...metadata },
});

/** Each sheet of a workbook as rows of cells, by name. */
export async function sheetsOf(file) {
  const { default: readWorkbook } = await import("read-excel-file/node");
  return Object.fromEntries((await readWorkbook(file)).map(({ sheet, data }) => [sheet, data]));
}
