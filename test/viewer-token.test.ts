import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { view } from "../dist/index.js";
import { viewerApp } from "../src/viewer/app.ts";
import { folder } from "./support/command.ts";
import { openViewer, twoRuns } from "./support/viewer.ts";

test("every route but the empty document needs the token of this very viewer", async () => {
  const { cwd, a, b: run } = await twoRuns();
  const [{ origin, token, get }, other] = await Promise.all([openViewer(cwd), openViewer(cwd)]);
  const [{ id, repeat, answer_hash }] = (await get("batch", { run })).answers;
  const label = JSON.stringify({ run, metric: "quality", id, repeat, answer_hash, score: 5, rater: "A" });
  const routes = viewerApp(undefined, "", undefined).routes.filter(({ path }) => !["/", "/*"].includes(path));
  expect(routes.length).toBeGreaterThan(8);
  async function statuses(headers, params = {}, asked = routes) {
    const query = new URLSearchParams({ run, id, a, b: run, rater: "A", ...params });
    const ask = ({ method, path }) =>
      fetch(`${origin}${path}?${query}`, {
        method,
        headers: { origin, ...headers },
        body: method === "GET" ? null : label,
      });
    return [...new Set((await Promise.all(asked.map(ask))).map(({ status }) => status))];
  }

  expect(await statuses({})).toEqual([401]);
  for (const wrong of ["", other.token, token.slice(0, -1), `${token}0`]) {
    expect(await statuses({ authorization: `Bearer ${wrong}` })).toEqual([401]);
    expect(await statuses({}, { token: wrong })).toEqual([401]);
  }
  expect(readdirSync(join(cwd, ".bareme/runs")).filter((name) => name.includes("labels"))).toEqual([]);
  expect(await (await fetch(origin)).text()).not.toMatch(new RegExp(`${token}|${run}`));
  // Agreement needs a label.
  await fetch(`${origin}/api/label?token=${token}`, { method: "PUT", headers: { origin }, body: label });
  // These runs are no experiment.
  const served = routes.filter(({ path }) => path !== "/api/experiment");
  expect(await statuses({ authorization: `Bearer ${token}` }, {}, served)).toEqual([200]);
  expect(await statuses({}, { token }, served)).toEqual([200]);
});

test("the library's address carries the token", async () => {
  const { url, close } = await view({ port: 0, store: folder() });
  onTestFinished(close);
  const { origin, search } = new URL(url);
  expect(search).toMatch(/^\?token=[\da-f]{48}$/);
  expect((await fetch(`${origin}/api/runs${search}`)).status).toBe(200);
});
