import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { documentOf, isDocument, textOfSource } from "./source.ts";

test.each(fixture("source-ids.jsonl"))("$expected in $retrieved is $expect: $why", (row) => {
  expect(isDocument(row.retrieved, row.expected)).toBe(row.expect);
});

test.each([
  ["leave-2026.md", "leave-2026"],
  ["leave-2026.md", "leave-2026.PDF"],
  ["./hr/faq.md", "C:\\corpus\\HR\\faq.md"],
  ["guide-v1.2", "guide-v1.2.pdf"],
  ["congés payés", "https://intranet.example/rh/cong%C3%A9s%20pay%C3%A9s.pdf?download=1#page=2"],
  ["congés", "conge\u0301s.docx"],
  ["ガイド", "カ\u3099イト\u3099.pdf"],
  ["100%", "100%.md"],
  ["leave", "https://wiki.example/hr/leave/"],
  ["leave", "leave#3"],
  ["C#-guide", "docs/C#-guide.md"],
  ["wiki?id=3", "https://example.org/wiki?id=3#top"],
  ["42", { doc_id: 42 }],
  ["leave", { id: "leave" }],
  ["leave", "leave.pdf:3"],
  ["leave", "leave.pdf, p. 3"],
  ["leave", "leave.pdf (page 3)"],
  ["leave", "leave.pdf.txt"],
  ["leave", { source: "confluence", metadata: { document_id: "leave" } }],
  ["leave", { source: null, name: "", metadata: { title: "Leave" } }],
])("%j is the document of %j", (id, source) => {
  expect(isDocument(source, id)).toBe(true);
});

test.each([
  ["leave", "sick-leave.md"],
  ["leave", "leave/overview.md"],
  ["hr/faq", "old-hr/faq.md"],
  ["policy.fr", "policy.en"],
  ["guide-v1", "guide-v1.2"],
  ["ticket#12", "ticket#13"],
  ["wiki?id=3", "wiki?id=4"],
  ["007", "7"],
  ["カス", "ガス.pdf"],
  ["17", { id: "17", metadata: { source: "other.pdf" } }],
  ["leave", { id: "leave", title: "Paid leave" }],
  ["leave", "leave (draft).pdf"],
  ["leave", { text: "leave" }],
  ["", "folder/"],
])("%j is not the document of %j", (id, source) => {
  expect(isDocument(source, id)).toBe(false);
});

test("a title does not make one file pass for another", () => {
  const source = { source: "archive/remote-2019.pdf", title: "VPN" };
  expect(["vpn.md", "VPN", "remote-2019.pdf"].map((id) => isDocument(source, id))).toEqual([false, true, true]);
  expect(isDocument({ url: "https://example.org/p/12.html", title: "VPN" }, "vpn.md")).toBe(true);
});

test("a source's document is named as the target wrote it, or not at all", () => {
  expect(documentOf({ id: "chunk-1", metadata: { file_name: "A.pdf" } })).toBe("A.pdf");
  expect(documentOf({ text: "A.pdf", metadata: "A.pdf" })).toBeUndefined();
  expect(documentOf({ source: "wiki", document_id: "A" })).toBe("A");
  expect(documentOf({ source: "A.pdf", doc_id: "f81d4fae" })).toBe("A.pdf");
  expect(documentOf(" ")).toBeUndefined();
});

test("a source's text is read under its usual keys, and an id has none", () => {
  const sources = [{ text: "a" }, { content: "b" }, { page_content: "c" }, { pageContent: "d" }, { text: 1 }, "e"];
  expect(sources.map(textOfSource)).toEqual(["a", "b", "c", "d", undefined, undefined]);
});
