import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

const via = (url, env) => proxyFor(new URL(url), env)?.host;

test("each scheme has its own variable, in either case, with or without a scheme", () => {
  const env = { HTTPS_PROXY: "secure:3128", http_proxy: "http://plain:8080", HTTP_PROXY: "http://ignored" };
  expect([via("https://a.example", env), via("http://a.example", env)]).toEqual(["secure:3128", "plain:8080"]);
  expect(via("http://a.example", { HTTPS_PROXY: "secure:3128" })).toBeUndefined();
});

test.each([
  ["*", "https://a.example", true],
  ["corp.example", "https://llm.corp.example", true],
  [".corp.example", "https://corp.example", true],
  ["*.corp.example", "https://a.b.corp.example", true],
  ["localhost, CORP.example", "https://corp.example", true],
  ["corp.example", "https://notcorp.example", false],
  ["corp.example:443", "https://corp.example", true],
  ["corp.example:8443", "https://corp.example", false],
  ["10.0.0.0/8", "https://10.1.2.3", true],
  ["10.0.0.0/8", "https://11.1.2.3", false],
  ["10.0.0.0/99,10.0.0.0/-1,10.0.0.0/", "https://10.1.2.3", false],
  ["::1", "https://[::1]:8080", true],
  ["[::1]:8080", "https://[::1]:8080", true],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, url, exempt) => {
  expect(via(url, { HTTPS_PROXY: "http://proxy", NO_PROXY })).toBe(exempt ? undefined : "proxy");
});

test("a proxy that is not HTTP is refused by its variable's name", () => {
  expect(() => via("https://a.example", { HTTPS_PROXY: "socks5://proxy:1080" })).toThrow(/HTTPS_PROXY is not/);
});
