// The model server of every workload. A path begins with the milliseconds that its call takes, as in /200/v1/chat/completions.
import { createServer } from "node:http";

const headings = [
  "Action Requise",
  "Délai Légal",
  "Documents Obligatoires",
  "Impact Financier",
  "Conséquences Non-Conformité",
];
const rubrics = [
  "action_requise",
  "delai_legal",
  "documents_obligatoires",
  "impact_financier",
  "consequences_non_conformite",
];
const advice =
  "the company calls a meeting within six months of closing its books, sends the accounts and the manager's report to each " +
  "partner fifteen days ahead, and files the approved accounts with the registry, parce que l'article L. 223-26 du Code de commerce l'impose.";
const body = headings.map((heading) => `• ${heading}: ${advice}`).join("\n");
const reason = "The answer gives the same time limit as the reference and adds nothing that contradicts it.";

/** @type {(value: unknown) => object} */
const byRubric = (value) => Object.fromEntries(rubrics.map((rubric) => [rubric, value]));
const verdict = JSON.stringify({ reason, pass: true, score: 1 });
const legalVerdict = JSON.stringify({ score_global: 80, scores: byRubric(80), justifications: byRubric(reason) });

let calls = 0;

/** @type {(model: string) => object} */
function completion(model) {
  calls++;
  const content = model === "judge" ? verdict : model === "legal-judge" ? legalVerdict : `Answer ${calls}.\n${body}`;
  return {
    id: `chatcmpl-${calls}`,
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: 100, completion_tokens: 350, total_tokens: 450 },
  };
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  let sent = "";
  request.setEncoding("utf8").on("data", (chunk) => {
    sent += chunk;
  });
  request.on("end", () => {
    const [, latency, route] = String(request.url).split("/");
    const reply = () => {
      const content =
        route === "calls"
          ? calls
          : route === "generate"
            ? { generated_text: `Answer ${++calls}.\n${body}` }
            : completion(JSON.parse(sent).model);
      response.setHeader("content-type", "application/json").end(JSON.stringify(content));
    };
    if (latency === "0") reply();
    else setTimeout(reply, Number(latency));
  });
});

server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }, () => process.send?.(server.address()));
process.on("disconnect", () => process.exit());
