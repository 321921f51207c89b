import { expect, onTestFinished, test } from "vitest";
import { reply, serve } from "../../test/support/server.ts";
import { openHttp } from "./http.ts";

function httpIn(env) {
  const http = openHttp(env);
  onTestFinished(() => http.close());
  return http;
}

test("fetch goes through the proxy of the given environment, with its login, unless NO_PROXY exempts the host", async () => {
  const [proxy, server] = [
    await serve(() => reply(200, { by: "proxy" })),
    await serve(() => reply(200, { by: "server" })),
  ];
  const HTTP_PROXY = proxy.url.replace("//", "//me:p%40ss@");
  const get = async (env) => (await httpIn(env).fetch(`${server.url}/a?b`)).json();
  expect(await get({ HTTP_PROXY })).toEqual({ by: "proxy" });
  expect(await get({ HTTP_PROXY, NO_PROXY: "127.0.0.0/8" })).toEqual({ by: "server" });
  expect(proxy.requests).toMatchObject([
    { path: `${server.url}/a?b`, headers: { "proxy-authorization": `Basic ${btoa("me:p@ss")}` } },
  ]);
});

test("fetch drops the token when it is redirected to another origin", async () => {
  const other = await serve(() => reply(200, {}));
  const server = await serve(() => reply(302, {}, { location: other.url }));
  await httpIn({}).fetch(server.url, { headers: { authorization: "Bearer token" } });
  expect([server, other].map(({ requests }) => requests[0].headers.authorization)).toEqual(["Bearer token", undefined]);
});
