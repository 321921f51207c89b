import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { folder, inProcess, jsonLines, start, write } from "./command.ts";
import { serveJudge } from "./judge.ts";

/** Starts `bareme view` on a free port. `get(view, params)` gives a view's JSON, and `send` makes any request, with the token. */
export async function openViewer(cwd, ...args) {
  const viewer = start(cwd, ["view", "--port", "0", "--json", ...args]);
  await Promise.race([once(viewer.child.stdout, "data"), viewer.ended]);
  const { url } = JSON.parse(viewer.output.stdout);
  const { origin, port, searchParams } = new URL(url);
  const token = searchParams.get("token");
  async function send(path, { body, ...options } = {}) {
    const headers = { authorization: `Bearer ${token}`, ...options.headers };
    const [response] = await once(
      request({ host: "127.0.0.1", port, path, ...options, headers }).end(body),
      "response",
    );
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  const get = async (view, params = {}) => JSON.parse((await send(`/api/${view}?${new URLSearchParams(params)}`)).text);
  return { ...viewer, url, origin, port, token, send, get };
}

/** Markup that would mark the page's title, or fetch an image, if it were ever taken as markup. */
export const markup =
  '**Gras** </script><script>document.title="ran"</script> <!-- <img src=pixel.png onerror="document.title=\'ran\'"> ![image](pixel.png) [lien](javascript:void(document.title="ran"))';

const cases = [
  {
    id: "congés/1 ?#%",
    category: "rh",
    question: "Combien de congés ?",
    reference: "25 jours",
    must_include: ["25 jours"],
    sources: ["conges"],
  },
  {
    id: "paie",
    category: "rh",
    question: "Quand suis-je payé ?",
    reference: "Le 27",
    must_include: ["27"],
    must_not_include: ["en espèces"],
    sources: ["paie"],
  },
  {
    id: "東京",
    category: "géo",
    question: "日本の首都はどこですか。",
    reference: "東京です。",
    must_include: ["東京"],
  },
  { id: "markup", category: "géo", question: "Que dit la page ?", reference: "Rien", must_include: ["Gras"] },
  { id: "panne", category: "rh", question: "Le service répond-il ?", reference: "Oui", must_include: ["oui"] },
];

const assistant = `
import { readFileSync } from "node:fs";
import { traced } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
const retrieve = traced("retrieve", () => [{ source: "paie.md", text: "La paie part le 27." }, { source: "conges.md" }]);
export default (question, { id, repeat }) => {
  const answers = JSON.parse(readFileSync(new URL("answers.json", import.meta.url), "utf8"));
  const answer = [answers[id]].flat().at((repeat - 1) % [answers[id]].flat().length);
  if (answer === undefined) throw new Error("the index is down");
  return { answer, sources: retrieve(question) };
};`;

const before = {
  "congés/1 ?#%": "Vous avez vingt-cinq jours par an.",
  paie: "Vous êtes payé le 27 par virement.",
  東京: "日本の首都は大阪です。",
  markup,
  panne: "Oui.",
};

const after = { ...before, paie: "Vous êtes payé le 27 en espèces.", 東京: "日本の首都は東京です。", panne: undefined };

/** Two runs of one small suite with a judge. In `b`, `paie` has regressed, `東京` is fixed and `panne` has an error. */
export async function twoRuns() {
  const judge = await serveJudge((prompt) =>
    JSON.stringify(
      /espèces|大阪/.test(prompt) ? { reason: "Contredit la référence", score: 2 } : { reason: "Exact", score: 5 },
    ),
  );
  const cwd = folder({
    "cases.jsonl": jsonLines(cases),
    "assistant.mjs": assistant,
    "suite.json": {
      name: "assistant",
      cases: "cases.jsonl",
      target: { module: "./assistant.mjs" },
      scorers: ["checks", "retrieval", { judge: { name: "quality", model: judge.model(), scale: [1, 5], passAt: 4 } }],
      gates: [{ metric: "pass", min: 0.9 }],
    },
  });
  async function runWith(answers, ...flags) {
    write(cwd, { "answers.json": answers });
    return (await inProcess(cwd, ["run", "suite.json", "--json", ...flags])).json();
  }
  const [a, b] = [await runWith(before), await runWith(after)];
  return { cwd, a: a.run, b: b.run, summary: b, answers: after, runWith };
}
