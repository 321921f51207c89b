import { createHash } from "node:crypto";
import { fenced } from "./judge.ts";
import { completion, promptOf, serve } from "./server.ts";

export const invention = "Les licornes sont remboursées sous 999 lunes pleines";

/** The passages of a drafting prompt, as `{ source, text }`. */
export const passagesIn = (prompt) =>
  [...prompt.matchAll(/<(passage\d-[a-p]{12})>\nsource: (.*?)\n\n(.*?)\n<\/\1>/gs)].map(([, , source, text]) => ({
    source,
    text,
  }));

/** A word that differs from one text to the next, and is the same for the same text. */
export const codeFor = (text) => `x${createHash("sha256").update(text).digest("hex").slice(0, 10)}`;

const openings = {
  French: "Quelle est la règle pour",
  English: "What is the rule for",
  Japanese: "どのような決まりがありますか",
};
const longest = (texts) => texts.toSorted((a, b) => b.length - a.length)[0];

/** What a careful model would reply: it quotes each passage, and requires a word of the line that it starts from. */
export function honestDraft(prompt) {
  const [first, ...others] = passagesIn(prompt);
  const focus = fenced(prompt, "focus");
  const phrase = longest(focus.match(/\p{sc=Latin}{3,}|\p{sc=Han}+/gu));
  const language = /criterion in (\w+)/.exec(prompt)[1];
  return {
    evidence: [
      { source: first.source, quote: focus },
      ...others.map(({ source, text }) => ({ source, quote: longest(text.split("\n")) })),
    ],
    question: `${openings[language]} ${[1, 2, 3, 4].map((part) => codeFor(part + prompt)).join(" ")} ?`,
    reference: `${focus}.`,
    must_include: [phrase],
    must_not_include: ["777 siècles, ou plus; voire | jamais"],
    criterion: "Gives the rule.",
  };
}

/**
 * A stand-in drafter. `write(draft, prompt)` may change the honest draft, or give a text or a `reply(...)` instead.
 * `answers(question, passages)` says whether passages answer a question.
 */
export function serveDrafter(write = (draft) => draft, answers = () => false) {
  return serveModel((prompt) => {
    if (!prompt.includes('"answered"')) return write(honestDraft(prompt), prompt);
    return { quote: "", answered: answers(fenced(prompt, "question"), passagesIn(prompt)) };
  });
}

/** A model that replies `respond(prompt)`: a text, a plain object as JSON, or a whole `reply(...)`. */
export async function serveModel(respond) {
  const server = await serve(async (request) => {
    const said = await respond(promptOf(request));
    if (typeof said === "string") return completion(said);
    return said?.constructor === Object ? completion(JSON.stringify(said)) : said;
  });
  return { ...server, flags: ["--model", "compatible:drafter", "--model-url", server.url] };
}
