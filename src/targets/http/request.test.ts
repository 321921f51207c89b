import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../../core/secrets.ts";
import { compileRequest } from "./request.ts";

const url = "http://127.0.0.1:8000/qa";
const compile = (options) => compileRequest({ url, ...options }, { secrets: new Secrets(), variablesIn: () => [] });

test("any text arrives unchanged in a path, a query and a body, and cannot break a header", async () => {
  const template = await compile({
    url: `${url}/q-{{ input }}?q={{ input }}&k=3`,
    headers: { "X-Question": "{{ input }}" },
    body: { turns: [{ text: "Q: {{ input }}" }], k: 3 },
  });
  const piece = fc.constantFrom(
    '"',
    "\\",
    "\r\n",
    "{{ id }}",
    "{% if %}",
    "&k=9",
    "#",
    "/",
    "%20",
    "+",
    " ",
    "é",
    "猫",
    "😀",
  );
  const texts = fc.array(piece).map((pieces) => pieces.join(""));
  const holds = (input) => {
    const request = template.render({ input, id: "1" });
    const address = new URL(request.url);
    expect(address.pathname.split("/").map(decodeURIComponent)).toEqual(["", "qa", `q-${input}`]);
    expect([...address.searchParams.values()]).toEqual([input, "3"]);
    expect(JSON.parse(request.body)).toEqual({ turns: [{ text: `Q: ${input}` }], k: 3 });
    expect(request.headers["x-question"]).toMatch(/^[ -~]*$/);
  };
  fc.assert(fc.property(texts, holds), { seed: 1 });
});

test("a string that is one value keeps that value's type", async () => {
  const template = await compile({ body: { all: "{{ input }}", k: "{{input.k}}", text: "k={{ input.k }}" } });
  expect(JSON.parse(template.render({ input: { k: 3 } }).body)).toEqual({ all: { k: 3 }, k: 3, text: "k=3" });
});

test.each([
  [{}, "POST", '{"input":"a \\"b\\"&"}'],
  [{ url: `${url}?q={{ input }}` }, "GET", undefined],
  [{ method: "put", body: '{"q": "{{ input }}"}' }, "PUT", '{"q":"a \\"b\\"&"}'],
  [{ headers: { "Content-Type": "text/plain" }, body: "{{ input }}" }, "POST", 'a "b"&'],
  [
    { headers: { "content-type": "application/x-www-form-urlencoded" }, body: { q: "{{ input }}" } },
    "POST",
    "q=a+%22b%22%26",
  ],
])("%j is sent with the right method and body", async (options, method, body) => {
  expect((await compile(options)).render({ input: 'a "b"&' })).toMatchObject({ method, body });
});

test("a password in the address becomes a header, and changing a key does not change the identity", async () => {
  const withKey = (key) =>
    compile({ url: `http://me:${key}%40@127.0.0.1/qa?api_key=${key}`, headers: { "X-Api-Key": key } });
  const [one, other] = await Promise.all([withKey("first-secret"), withKey("other-secret")]);
  expect(one.render({ input: "" })).toMatchObject({
    url: "http://127.0.0.1/qa?api_key=first-secret",
    headers: { authorization: `Basic ${btoa("me:first-secret@")}` },
  });
  expect(one.identity).toEqual(other.identity);
});

test.each([
  [{ url: "localhost:8000/qa" }, "not a web address"],
  [{ url: `${url}{% if input %}` }, "takes no {% tags %}"],
  [{ body: '{"q": {{ input }}}' }, "not valid JSON"],
])("%j is refused", async (options, message) => {
  await expect(compile(options)).rejects.toThrow(message);
});
