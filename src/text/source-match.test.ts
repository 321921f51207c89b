import { expect, test } from "vitest";
import { measures, rank } from "../scorers/ranking.ts";
import { documentOf, expectedIdOf, formerId, textOfSource } from "./source.ts";
import { wiringFault } from "./source-match.ts";

const recall = (expected, sources) =>
  wiringFault([expected].flat(), sources, "sources") ? "error" : measures.recall(rank([expected].flat(), sources));

test.each([
  ["guide.pdf, p. 3", ["guide.pdf#page=3"], 1],
  ["guide.pdf, p. 3", ["guide.pdf, p. 30"], 0],
  ["guide.pdf p.3", ["docs/Guide.pdf (page 3)"], 1],
  ["guide, page 3", [{ source: "guide.pdf", page: "3" }], 1],
  ["guide.pdf:3", ["guide.pdf, pp. 2-4"], 1],
  ["guide.pdf, pages 3 à 5", ["guide.pdf - p. 6"], 0],
  ["guide.pdf, pages 3 à 5", ["guide.pdf - p. 4"], 1],
  [["guide.pdf:3", "guide.pdf:4"], ["guide.pdf, p. 3–4"], 1],
  ["規程.pdf（３ページ）", ["規程.pdf 第3頁"], 1],
  ["規程.pdf 3ページ", ["規程.pdf 13ページ"], 0],
  ["規程.pdf 3ページ", ["規程.pdf3ページ"], 1],
  ["guide.pdf#page=3", ["https://x.org/guide.pdf#page=3&zoom=100"], 1],
  ["guide.pdf#page=3", [{ metadata: { source: "guide.pdf", page: 2, page_label: "3" } }], 1],
  ["guide.pdf#page=3", [{ metadata: { source: "guide.pdf", page: 3, page_label: "4" } }], 0],
  ["guide.pdf#page=3", [{ metadata: { source: "guide.pdf", loc: { pageNumber: 3 } } }], 1],
  ["guide.pdf#page=3", [{ source: "other.pdf", page: 3 }, "guide.pdf:9"], 0],
  ["guide.pdf#page=3", ["guide.pdf"], "error"],
  ["guide.pdf#page=3", [0, 3].map((page) => ({ source: "guide.pdf", page })), "error"],
  ["guide.pdf, section 2", ["guide.pdf, section 5"], 0],
  ["guide", ["guide.pdf p. 9"], 1],
  ["top 3", ["top 4"], 0],
  ["Projet P1", ["Projet P2"], 0],
  ["Projet", ["Projet P2"], 0],
  [["budget.pdf", "budget.xlsx"], ["budget.pdf", "fin/budget.pdf"], 0.5],
  [["budget.pdf", "budget.xlsx"], ["Budget.XLSX", "budget.pdf.txt"], 1],
  [["予算.pdf", "予算.xlsx"], ["予算.docx"], 0],
  [["budget.pdf", "budget.xlsx"], ["budget"], "error"],
  [["budget.pdf", "./Budget.pdf"], ["budget.md"], 1],
  ["https://example.org/kb", ["HTTP://WWW.Example.org:80/kb/index.html#top"], 1],
  ["https://www.example.org/kb/", ["example.org/kb"], 1],
  ["example.org/kb", ["https://www.example.org/kb?gclid=1"], 1],
  ["https://example.org/kb?a=1&b=2&utm_medium=m", ["https://example.org/kb/?b=2&fbclid=z&a=1"], 1],
  ["https://example.org/休暇", ["https://example.org/%E4%BC%91%E6%9A%87"], 1],
  ["https://example.org/a.pdf", ["https://example.org/a.pdf?signature=9"], 1],
  ["https://example.org/kb?id=1", ["https://example.org/kb?id=12"], 0],
  ["https://example.org/kb", ["https://example.org/kb?id=2"], 0],
  ["https://example.org/kb", ["https://mirror.net/example.org/kb", "https://old.example.org/kb"], 0],
  ["https://example.org/#/leave", ["https://example.org/#/pay"], 0],
  ["guide", [{ title: "Getting going", origin: "docs/guide.pdf" }], "error"],
  ["guide", [{ id: "9f", info: { file_name: "guide.pdf" } }], "error"],
  ["guide", [{ id: 17, score: 0.8, payload: { text: "t" } }], "error"],
  ["guide", [{ node: { ref_doc_id: "f81d4fae-7dec-11d0-a765-00a0c91e6bf6" } }], "error"],
  ["guide", ["The rules are in docs/guide.pdf, as ever.", "See the\ndocs/guide"], "error"],
  ["guide", [{ source: "other.pdf", section: "guide", text: "guide", related: ["guide"] }], 0],
  ["guide", [{ node: { metadata: { file_name: "other.pdf" }, text: "guide.pdf" } }], 0],
  ["3", [{ id: 3, payload: { file_path: "7.pdf", page: 3 } }], 0],
  ["3", [{ id: 4 }], 0],
  ["leave", [{ id: "leave", url: "https://example.org/p/12" }], 1],
])("recall of %j in %j is %j", (expected, sources, value) => {
  expect(recall(expected, sources)).toBe(value);
});

const [text, file] = ["Le plan est clos sous 45 jours.", "docs/guide.pdf"];
const node = { id_: "n1", text, metadata: { file_name: file, page_label: "3" } };

test.each(
  Object.entries({
    Haystack: { id: "9f", content: text, meta: { file_path: file, page_number: 3, source_id: "3f7" } },
    "Haystack, flattened": { id: "9f", content: text, file_path: file, page_number: 3 },
    "Haystack's answer": { data: "45 jours", document: { content: text, meta: { name: file, page_number: 3 } } },
    Qdrant: { id: 7, version: 1, score: 0.9, payload: { document: text, source: file, page: 3 } },
    "LangChain in Qdrant": { id: 7, payload: { page_content: text, metadata: { source: file, page: 3 } } },
    "LlamaIndex in Qdrant": { id: 7, payload: { text: "", doc_id: "f81d", _node_content: JSON.stringify(node) } },
    LlamaIndex: { score: 0.9, node: { ...node, relationships: { 2: { metadata: { file_name: "other.pdf" } } } } },
    "LlamaIndex's resource": { node: { extra_info: node.metadata, text_resource: { text } } },
    Elasticsearch: { _id: "x", _source: { content: text, fileName: file, pageNumber: 3 } },
  }),
)("a result of %s gives its document, page and text", (_, source) => {
  expect([documentOf(source), textOfSource(source)]).toEqual([file, text]);
  expect([recall("guide.pdf, p. 3", [source]), recall("guide.pdf, p. 4", [source])]).toEqual([1, 0]);
});

test("other pages and formats take ranks of their own, and no measure passes 1", () => {
  expect(measures.mrr(rank(["g.pdf:3"], ["g.pdf:1", "g.pdf:1", "g.pdf:2", "g.pdf:3"]))).toBe(1 / 3);
  expect(measures.mrr(rank(["b.xlsx"], ["b.pdf", "b.xlsx"]))).toBe(1 / 2);
  const ranking = rank(["g.pdf:3", "g.pdf:4"], ["g.pdf, pp. 3-4"], 1);
  expect(Object.values(measures).map((measure) => measure(ranking))).toEqual([0.5, 1, 1, 1, 0.5]);
});

test("a case's source that is an object keeps its page, and the name that stored hashes hold", () => {
  const id = expectedIdOf({ title: "Guide", url: "https://example.org/g.html", page: 3 });
  expect([formerId(id), recall(id, ["guide.pdf:3"]), recall(id, ["guide.pdf:4"])]).toEqual(["Guide", 1, 0]);
});
