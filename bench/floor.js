// The least that any harness must do for a case: ask, judge, check a phrase, and keep a line.
import { appendFileSync, createReadStream, openSync } from "node:fs";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";

const [url, cases = "", lanes, out = ""] = process.argv.slice(2);
const options = {
  method: "POST",
  agent: new Agent({ keepAlive: true }),
  headers: { "content-type": "application/json" },
};
const lines = createInterface({ input: createReadStream(cases) })[Symbol.asyncIterator]();
const results = openSync(out, "w");

/** @type {(model: string, content: string) => Promise<string>} */
const ask = (model, content) =>
  new Promise((resolve, reject) => {
    const call = request(`${url}/chat/completions`, options, (response) => {
      let body = "";
      response.setEncoding("utf8").on("data", (chunk) => {
        body += chunk;
      });
      response.on("end", () => resolve(JSON.parse(body).choices[0].message.content));
    });
    call.on("error", reject).end(JSON.stringify({ model, messages: [{ role: "user", content }] }));
  });

async function lane() {
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const { id, question, reference, must_include } = JSON.parse(line.value);
    const answer = await ask("answerer", question);
    const verdict = JSON.parse(await ask("judge", `Does it agree?\n${question}\n${reference}\n${answer}`));
    appendFileSync(results, `${JSON.stringify({ id, answer, verdict, contains: answer.includes(must_include) })}\n`);
  }
}

await Promise.all(Array.from({ length: Number(lanes) }, lane));
