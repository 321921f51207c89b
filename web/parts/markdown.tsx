import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChild, h, type JSX } from "preact";
import { languageOf } from "../format.ts";

/** Markdown is only ever made into the elements named here, without an address: HTML, links and images stay text. */
export function Markdown({ text }: { text: string }): JSX.Element {
  return (
    <div class="markdown" dir="auto" lang={languageOf(text)}>
      {nodes(Lexer.lex(text, { gfm: true, breaks: true }))}
    </div>
  );
}

const nodes = (tokens: readonly Token[]): ComponentChild[] => (tokens as MarkedToken[]).map(node);

const wrappers = { paragraph: "p", heading: "h4", list_item: "li" } as const;

function node(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "paragraph":
    case "heading":
    case "list_item":
      return h(wrappers[token.type], null, nodes(token.tokens));
    case "strong":
    case "em":
    case "blockquote":
      return h(token.type, null, nodes(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{nodes(token.items)}</ol> : <ul>{nodes(token.items)}</ul>;
    case "table":
      return <Table {...token} />;
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? nodes(token.tokens) : token.raw;
    default:
      return token.raw;
  }
}

function Table({ header, rows }: Tokens.Table): JSX.Element {
  const line = (cells: readonly Tokens.TableCell[]): ComponentChild =>
    h("tr", null, ...cells.map((cell) => h(cell.header ? "th" : "td", null, nodes(cell.tokens))));
  return (
    <table>
      <thead>{line(header)}</thead>
      <tbody>{rows.map(line)}</tbody>
    </table>
  );
}
