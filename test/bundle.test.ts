// Most tests run the source. These hold the bundle to it where bundling can break: the libraries loaded on demand.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reportFormats } from "../src/report/formats.ts";
import { serveCollector } from "./support/collector.ts";
import { folder, launch, root, spawned, write } from "./support/command.ts";
import { numberedSuite, verdict } from "./support/suites.ts";

test("every file of the bundle loads", async () => {
  const dist = join(root, "dist");
  const commands = ["bareme.js", "lae-eval.js"];
  const files = readdirSync(dist).filter((name) => name.endsWith(".js") && !commands.includes(name));
  expect(files).toContain("index.js");
  const script = `for (const file of ${JSON.stringify(files)}) await import("./" + file);`;
  const result = await launch(process.execPath, ["--input-type=module", "-e", script], { cwd: dist }).ended;
  expect(result).toMatchObject({ code: 0, all: "" });
});

test("the built command writes a report in every format", async () => {
  const { cwd } = await numberedSuite({ size: 2, judge: () => verdict(true) });
  const files = Object.values(reportFormats).map(({ ending }) => `report${ending}`);
  const result = await spawned(cwd, ["run", "suite.json", ...files.flatMap((file) => ["--report", file])]);
  expect(result.code, result.all).toBe(0);
  for (const file of files) expect(statSync(join(cwd, file)).size, file).toBeGreaterThan(100);
});

test.each(["http/json", "http/protobuf"])("the built command exports traces as %s", async (protocol) => {
  const [{ cwd }, collector] = [await numberedSuite({ size: 2 }), await serveCollector()];
  await spawned(cwd, ["run", "suite.json"], { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: protocol });
  expect(collector.named("answer")).toHaveLength(2);
});

test("the built command reads a file in an old encoding, and exits 0, 1, 2 or 3", async () => {
  const cases = "id;question;must_include\r\na;Où est la réunion prévue cet été ?;à côté du café\r\n";
  const cwd = folder({
    "suite.yaml": "cases: cases.csv\ntarget: { recorded: answers.json }\ngates: [{ metric: pass, min: 1 }]\n",
    "cases.csv": Buffer.from(cases, "latin1"),
  });
  const codeFor = async (reply) => {
    write(cwd, { "answers.json": [{ id: "a", ...reply }] });
    return (await spawned(cwd, ["run", "suite.yaml"])).code;
  };
  expect(await codeFor({ answer: "Elle est à côté du café." })).toBe(0);
  expect(await codeFor({ answer: "Ailleurs." })).toBe(1);
  expect((await spawned(cwd, ["run", "absent.yaml"])).code).toBe(2);
  expect(await codeFor({ error: "down" })).toBe(3);
});
