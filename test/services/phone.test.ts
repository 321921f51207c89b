import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { eventually, inBrowsers } from "../support/browser.ts";
import { bareme, folder, jsonLines, write } from "../support/command.ts";
import { runExperiment } from "../support/experiment.ts";
import { runToLabel } from "../support/labelling.ts";
import { agentSuite } from "../support/transcripts.ts";
import { openViewer } from "../support/viewer.ts";

const long = "customer_support_assistant_with_retrieval_and_reranking_2027_01";
const japanese = "育児休業中の社会保険料はどのように扱われますか。申請の期限と必要な書類も教えてください。";

/** Runs in the page: each text or control that passes the side of the window, or of a box that hides what overflows. */
function cutOff() {
  // Each is a one-line preview of a text that opens whole, but for an answer's own table, which scrolls.
  const previews = ".excerpt, .call > summary code, .span > :first-child, .markdown table, option";
  const { clientWidth, scrollWidth } = document.documentElement;
  const faults = scrollWidth > clientWidth ? [`the page is ${scrollWidth} px wide`] : [];
  function check(name, rects, parent) {
    let [left, right] = [0, clientWidth];
    for (let box = parent; box; box = box.parentElement) {
      if (getComputedStyle(box).overflowX === "visible") continue;
      const edges = box.getBoundingClientRect();
      [left, right] = [Math.max(left, edges.left), Math.min(right, edges.right)];
    }
    const isOut = (rect) => rect.width > 0 && (rect.left < left - 1 || rect.right > right + 1);
    if ([...rects].some(isOut)) faults.push(`${parent.localName}.${parent.className}: ${name}`);
  }
  for (const element of document.body.querySelectorAll("*")) {
    if (!element.checkVisibility({ visibilityProperty: true }) || element.closest(previews)) continue;
    if (element.matches("select, input, button, .badge"))
      check(element.localName, element.getClientRects(), element.parentElement);
    for (const node of element.childNodes) {
      if (node.nodeType !== Node.TEXT_NODE) continue;
      // A space may hang over the end of its line.
      for (const word of node.data.matchAll(/\S+/g)) {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const rects = range.getClientRects();
        check(word[0], rects, element);
        if (/^[+-]?\d\.\d+$/.test(word[0]) && rects.length > 1) faults.push(`${word[0]} is split over two lines`);
      }
    }
  }
  return [...new Set(faults)];
}

/** Each page is an address, and a text that shows that its scores have come. */
async function expectWhole({ page }, pages) {
  const faults = {};
  for (const [name, [address, text]] of Object.entries(pages)) {
    await page.goto(address);
    await eventually(() => page.locator("main").innerText()).toMatch(text);
    for (const width of [375, 320]) {
      await page.setViewportSize({ width, height: 700 });
      const found = await page.evaluate(cutOff);
      if (found.length > 0) faults[`${name} at ${width}`] = found;
    }
  }
  expect(faults).toEqual({});
}

const onDisk = (cwd, name) => pathToFileURL(join(cwd, name)).href;

async function runsWithLongNames() {
  const ids = [long, "育児休業と社会保険料の免除についての質問", "short", "broken"];
  const cwd = folder({
    "cases.jsonl": jsonLines(
      ids.map((id, index) => ({
        id,
        category: ids[index % 2],
        input: index % 2 ? japanese : `Where is https://example.org/${long}?`,
        reference: japanese,
        must_include: [long],
        sources: [`${long}.md`],
      })),
    ),
    "score.mjs": "export default (_, { text }) => ({ score: text.length > 60 ? 5 : 2, reason: text });",
    "suite.json": {
      name: long,
      cases: "cases.jsonl",
      target: { module: "./assistant.mjs" },
      scorers: ["checks", "retrieval", { module: { file: "score.mjs", name: `${long}_q`, scale: [1, 5] } }],
      gates: [
        { metric: "pass", min: 0.9 },
        { metric: `${long}_q`, min: 4 },
      ],
      repeats: 2,
    },
  });
  const runs = [];
  for (const wrong of [ids[1], ids[0]]) {
    write(cwd, {
      "assistant.mjs": `export default (_, { id }) => {
        if (id === "broken") throw new Error("${long} is down");
        return { answer: id === "${wrong}" ? "${japanese}" : "${long}", sources: [{ source: "${long}.md", text: "${japanese}" }] };
      };`,
    });
    runs.push((await bareme(cwd, ["run", "suite.json", "--json", "--report", "run.html"])).json().run);
  }
  await bareme(cwd, ["compare", ...runs, "--out", "pair.html"]);
  return { cwd, runs };
}

inBrowsers((visit) => {
  test("on a phone, nothing is cut off from runs, cases, comparisons and their reports", async () => {
    const { cwd, runs } = await runsWithLongNames();
    const { url, origin } = await openViewer(cwd);
    await expectWhole(await visit(url), {
      runs: [url, /pass 0\.667/],
      run: [`${origin}/#/runs/${runs[1]}`, /0\.667.*Where is/s],
      case: [`${origin}/#/runs/${runs[1]}/cases/${long}`, /2 \/ 5.*Trace/s],
      compare: [`${origin}/#/compare`, /1 → 0/],
      report: [onDisk(cwd, "run.html"), /0\.667.*Where is/s],
      pair: [onDisk(cwd, "pair.html"), /Cases that changed/],
    });
  });

  test("nor from an experiment and its report", async () => {
    const { cwd, id, runs, compare } = await runExperiment(
      { [long]: [long, japanese], chunk: [200, 1500] },
      (number, { chunk }) => ({ right: number > 2000 / chunk, cost: chunk / 1e6 }),
      { name: japanese, gates: [{ metric: "pass", min: 0.8 }] },
    );
    await compare("--out", "board.html");
    const { url, origin } = await openViewer(cwd, id);
    await expectWhole(await visit(url), {
      experiment: [url, /0\.950.*Effects/s],
      variants: [`${origin}/#/`, /in an experiment/],
      variant: [`${origin}/#/runs/${runs[0]}`, /0\.725.*Latency/s],
      pickers: [`${origin}/#/compare`, /Open the case/],
      board: [onDisk(cwd, "board.html"), /0\.950.*Effects/s],
    });
  });

  test("nor from labelling and its agreement", async () => {
    const { viewer, run, store } = await runToLabel();
    store([1, 2].map((number) => [number, 5, long]));
    const labels = `${viewer.origin}/#/runs/${run}/label`;
    const tab = await visit(viewer.url);
    await expectWhole(tab, { rater: [labels, /Who is labelling/] });
    await tab.page.getByRole("textbox", { name: "Rater" }).fill(long);
    await tab.page.keyboard.press("Enter");
    await expectWhole(tab, {
      grades: [labels, /Answer 3 of 4/],
      agreement: [`${labels}?size=2`, /Widest disagreements/],
    });
  });

  test("nor from conversations", async () => {
    const cwd = await agentSuite(["argument", "禁止", "endless", "broken"], { repeats: 2 });
    for (const _ of "ab") await bareme(cwd, ["run", "suite.json"]);
    const { url, origin } = await openViewer(cwd, "latest");
    const run = `${origin}/${new URL(url).hash}`;
    await expectWhole(await visit(url), {
      agent: [url, /turn 3 of 4/i],
      argument: [`${run}/cases/argument`, /Wrong argument/],
      japanese: [`${run}/cases/禁止`, /cancelBooking/],
      simulated: [`${run}/cases/endless`, /surclassement/],
      transcripts: [`${origin}/#/compare`, /Open the case/],
    });
  });
});
