import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Finding, Workload } from "./bench.ts";
import { bareme, ensure, median, start } from "./measure.ts";

const cases = 100_000;
const topics = ["congés", "télétravail", "paie", "frais", "formation"];

/** About 400 characters and three sources. One answer in ten has the wrong figure. */
const assistant = `
const passage = "Un salarié à temps plein dépose sa demande dans le portail, et son responsable répond sous huit jours. ";
export default (question) => {
  const number = Number(/\\d+/.exec(question)[0]);
  const sources = [0, 1, 2].map((rank) => ({ source: "doc-" + ((number + rank) % 50), text: passage.repeat(2) }));
  return { answer: passage.repeat(4) + "Le délai est de " + (number % 10 ? number : 0) + " jours.", sources };
};`;

function writeSuite(folder: string): void {
  const rows = Array.from({ length: cases }, (_, index) => ({
    id: `case-${index + 1}`,
    category: topics[index % topics.length],
    question: `Quel est le délai prévu pour la demande ${index + 1}, d’après le règlement intérieur ?`,
    must_include: [`${index + 1} jours`],
    sources: [`doc-${(index + 1 + (index % 3)) % 50}`],
  }));
  const suite = { cases: "cases.jsonl", target: { module: "./assistant.mjs" }, scorers: ["checks", "retrieval"] };
  writeFileSync(join(folder, "cases.jsonl"), rows.map((row) => JSON.stringify(row)).join("\n"));
  writeFileSync(join(folder, "assistant.mjs"), assistant);
  writeFileSync(join(folder, "suite.json"), JSON.stringify(suite));
}

/** In order, what is asked of a viewer that has just started, and how many cases must come back. */
const requests: readonly (readonly [what: string, query: string, total: number])[] = [
  ["first page", "", cases],
  ["filter by status", "status=failed", cases / 10],
  ["filter by category", "category=paie", cases / 5],
  ["filter by diagnosis", "diagnosis=wrong_passage", cases / 10],
  ["sort by a metric", "sort=metric:mrr", cases],
  ["sort by latency, last page", "sort=-latency&page=2000", cases],
  ["first search", 'search="delai est de 0 jours"', cases / 10],
  ["next search", "search=99999", 1],
];

interface Visit {
  /** By request, the seconds to its first reply, and to its last where a search takes several. */
  readonly times: readonly { readonly first: number; readonly last: number }[];
  readonly largestReply: number;
}

async function visit(folder: string, run: string): Promise<Visit> {
  const { child, ended } = start(folder, bareme("view", "--port", "0", "--json"));
  const { url } = JSON.parse((await once(child.stdout as NodeJS.ReadableStream, "data"))[0]);
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get("token")}` };
  const times: Visit["times"][number][] = [];
  let largestReply = 0;
  async function get(path: string): Promise<string> {
    const text = await (await fetch(`${origin}/${path}`, { headers })).text();
    if (path !== "") largestReply = Math.max(largestReply, Buffer.byteLength(text));
    return text;
  }
  try {
    for (const [what, query, total] of requests) {
      const began = performance.now();
      const ask = async (): Promise<{ total: number; searched?: number }> =>
        JSON.parse(await get(`api/cases?run=${run}&${query}`));
      if (query === "") for (const path of ["", `api/run?run=${run}`]) await get(path);
      let list = await ask();
      const first = (performance.now() - began) / 1000;
      while (list.searched !== undefined) list = await ask();
      times.push({ first, last: (performance.now() - began) / 1000 });
      ensure(`cases after "${what}"`, list.total, total);
    }
  } finally {
    child.kill();
    await ended;
  }
  return { times, largestReply };
}

export const viewer: Workload = {
  name: "viewer",
  title: "the viewer on a run of 100,000 cases, from its very first request",
  long: true,
  async measure(bench) {
    const folder = mkdtempSync(join(bench.folder, "viewer-"));
    writeSuite(folder);
    const { run } = JSON.parse((await start(folder, bareme("run", "suite.json", "--json")).ended).stdout);
    const visits: Visit[] = [];
    while (visits.length < bench.settings.runs) visits.push(await visit(folder, run));
    const timed = (what: string, index: number, reply: "first" | "last"): Finding => ({
      what,
      value: median(visits.map(({ times }) => Number(times[index]?.[reply]))),
      unit: " s",
      atMost: 1,
    });
    return [
      ...requests.flatMap(([what, query], index) => [
        timed(what, index, "first"),
        ...(query.startsWith("search") ? [timed(`${what}, to its final count`, index, "last")] : []),
      ]),
      {
        what: "largest reply",
        value: Math.max(...visits.map((one) => one.largestReply)) / 1000,
        unit: " kB",
        atMost: 100,
      },
    ];
  },
};
