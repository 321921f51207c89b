import fc from "fast-check";
import { expect, test } from "vitest";
import { isCredential, isOpaque } from "./secrets/recognise.ts";
import { Secrets } from "./secrets.ts";

const key = "sk-ant-api03-Zq81LmT04xWv7RbN52kYc9Hd";

function knowing(...keys: string[]): Secrets {
  const secrets = new Secrets();
  for (const one of keys) secrets.addKey(one);
  return secrets;
}

test.each([
  [`a ${key}.`, "a [hidden]."],
  [key.toUpperCase(), "[hidden]"],
  [`${key.slice(0, 19)}…`, "[hidden]…"],
  [`…${key.slice(-13)}`, "…[hidden]"],
  ["keys begin with sk-ant-api03-", "keys begin with sk-ant-api03-"],
  ["postgres://postgres:postgres@db", "postgres://postgres:[hidden]@db"],
  ["password=postgres, on postgres", "password=[hidden], on postgres"],
])("%s is shown as %s", (text, shown) => {
  expect(knowing(key, "postgres").hide(text)).toBe(shown);
});

test.each([
  ["space_key", "juridique", false],
  ["sort_key", "created_at", false],
  ["SPACE_KEY", "ressources-humaines", false],
  ["stop_token", "<|im_end|>", false],
  ["TOKEN_LIMIT", "10000000", false],
  ["space_key", "9fK2mQ7xLp41", true],
  ["PGPASSWORD", "tulip", true],
  ["anything", "ghp_16C7e42F292c6912E7710c838347Ae178B4a", true],
])("%s holding %s is a credential: %s", (name, value, is) => {
  expect(isCredential(name, value)).toBe(is);
});

test("names of models, languages and indexes do not look like secrets", () => {
  const names = ["gpt-4.1-mini-2025-04-14", "Mixtral-8x22B-Instruct-v0.1", "fr_FR.UTF-8", "claude-sonnet-4-20250514"];
  expect([...names, "Personalabteilung", "knowledgeBase", "法務部の社内規程集"].filter(isOpaque)).toEqual([]);
});

test("what is sealed holds no secret, and comes back exactly or not at all", () => {
  const password = 'p"a/ss{9 Xq7é';
  const parts = [key, key.slice(5, 30), password, JSON.stringify(password), "[hidden]", "[hid", " ", "words"];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 6 }).map((some) => some.join(""));
  const [sealing, later, stranger] = [knowing(key, password), knowing(password, key), knowing("another-7Hs2Lq9")];
  fc.assert(
    fc.property(fc.record({ text, sources: fc.array(text, { maxLength: 2 }) }), (real) => {
      const sealed = JSON.parse(JSON.stringify(sealing.seal(real, true)));
      expect(JSON.stringify(sealed)).not.toMatch(/Zq81Lm|Xq7/);
      expect(later.unseal(sealed)).toEqual(real);
      expect(stranger.unseal(sealed)).toEqual(sealed.seals?.some(Boolean) ? undefined : real);
    }),
    { seed: 1, numRuns: 200 },
  );
});
