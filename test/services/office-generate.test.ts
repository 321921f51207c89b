import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { bareme, folder, launch, rowsOf } from "../support/command.ts";
import { serveDrafter } from "../support/drafter.ts";

const hasOffice = spawnSync("soffice", ["--version"]).status === 0;
if (!hasOffice) process.stderr.write('Skipped "drafts in LibreOffice": put soffice on the PATH\n');

test.runIf(hasOffice)("drafts saved from LibreOffice are the same cases, and take more with --append", async () => {
  const cwd = folder({
    "suite.json": {
      cases: "a.xlsx",
      corpus: "docs",
      target: { module: "./echo.mjs" },
      generate: { categories: { factual: {} } },
    },
    "echo.mjs": "export default (question) => question;",
    "docs/badge.md": "Le badge porte le code 007, et il est remis pour la journée.",
    "docs/cantine.md": "La cantine ouvre le 2026-03-03; elle ferme pour les fêtes.",
    "docs/parking.md": "Le parking est réservé aux véhicules du personnel.",
  });
  const model = await serveDrafter((draft) => ({ ...draft, must_include: draft.reference.match(/\d[\d-]+|parking/g) }));
  const generate = (file, ...flags) => bareme(cwd, ["generate", "suite.json", "--out", file, ...model.flags, ...flags]);
  const profile = `-env:UserInstallation=${pathToFileURL(join(cwd, "profile"))}`;
  const save = (file, filter, outdir) =>
    launch("soffice", [profile, "--headless", "--convert-to", filter, "--outdir", outdir, file], { cwd }).ended;
  const read = async (file) => {
    const { unreviewed } = (await bareme(cwd, ["run", "suite.json", "--cases", file, "--json"])).json();
    return { unreviewed, cases: (await rowsOf(cwd)).map(({ id, input, expected }) => ({ id, input, ...expected })) };
  };

  await generate("a.xlsx", "--count", "2");
  const drafted = await read("a.xlsx");
  await save("a.xlsx", "xlsx", "saved");
  await save("a.xlsx", "csv:Text - txt - csv (StarCalc):59,34,1", "saved");
  for (const file of ["saved/a.xlsx", "saved/a.csv"]) {
    expect(await read(file)).toEqual(drafted);
    expect((await generate(file, "--count", "3", "--append")).code).toBe(0);
  }
  await save("saved/a.xlsx", "xlsx", "again");
  for (const file of ["again/a.xlsx", "saved/a.csv"]) {
    const { unreviewed, cases } = await read(file);
    expect({ unreviewed, cases: cases.slice(0, 2) }).toEqual({ ...drafted, unreviewed: 3 });
    expect(cases.flatMap(({ must_include }) => must_include).sort()).toEqual(["007", "2026-03-03", "parking"]);
  }
});
