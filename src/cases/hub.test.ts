import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/support/command.ts";
import { serveHub } from "../../test/support/hub.ts";
import { reply, serve } from "../../test/support/server.ts";
import { Secrets } from "../core/secrets.ts";
import { fetchDataset } from "./hub.ts";

/** A user with an empty cache. Each test file holds its own name, unless it is given other content. */
async function setUp(names, intercept) {
  const files = Array.isArray(names) ? Object.fromEntries(names.map((name) => [name, name])) : names;
  const [hub, home, notes, progress] = [await serveHub(files, intercept), folder(), [], []];
  const get = async (source = {}, env = {}, offline = false) => {
    const dataset = await fetchDataset(
      { hub: "owner/name", ...source },
      {
        env: { HF_ENDPOINT: hub.url, HF_HOME: home, ...env },
        secrets: new Secrets(),
        notify: (note) => notes.push(note),
        progress: (...step) => progress.push(step),
        offline,
      },
    );
    return { ...dataset, contents: dataset.files.map((file) => readFileSync(file, "utf8")) };
  };
  return { hub, home, files, notes, progress, get };
}

const shards = [0, 1, 2].map((at) => `data/train-0000${at}-of-00003.parquet`);

test("shards are gathered across pages and redirects, in order, and the token stays with the Hub", async () => {
  const { hub, get, progress } = await setUp([
    ".gitattributes",
    ...shards.toReversed(),
    "data/test-00000-of-00001.parquet",
  ]);
  expect(await get({ split: "train" }, { HF_TOKEN: "hf_0123456789" })).toMatchObject({
    contents: shards,
    revision: hub.commit(),
  });
  expect(new Set(hub.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer hf_0123456789"]));
  expect(hub.storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
  expect(progress.at(-1)).toEqual([shards[2], shards[2].length, shards[2].length]);
});

test("a mirror gets a token of any form, and keeps the pages that link to the Hub itself", async () => {
  const elsewhere = await serve(() => []);
  const link = `<${elsewhere.url}/api/datasets/owner/name/tree/main?cursor=0>; rel="next"`;
  const { hub, get } = await setUp(["test.csv"], ({ path }) =>
    path.includes("recursive") ? reply(200, [], { link }) : undefined,
  );
  expect([(await get({}, { HF_TOKEN: "mirror-token" })).contents, elsewhere.requests]).toEqual([["test.csv"], []]);
  expect(hub.requests[1].headers.authorization).toBe("Bearer mirror-token");
});

test("a renamed dataset's commit is found behind its redirect", async () => {
  const { hub, get } = await setUp(["test.csv"], ({ path }) =>
    path.includes("owner/name") ? reply(307, "", { location: path.replace("owner/name", "owner/new") }) : undefined,
  );
  expect(await get()).toMatchObject({ contents: ["test.csv"], revision: hub.commit() });
});

test("the token that `hf auth login` saved is used", async () => {
  const { hub, home, get } = await setUp(["test.csv"]);
  writeFileSync(`${home}/token`, "hf_saved\n");
  await get();
  expect(hub.requests[0].headers.authorization).toBe("Bearer hf_saved");
});

describe("the files of a split", () => {
  test.each([
    [["test.csv", "baseline/preds/model.csv", "dataset_infos.json", "loader.py"], {}, ["test.csv"]],
    [["questions.jsonl"], { split: "train" }, ["questions.jsonl"]],
    [["train.csv", "dev.csv", "latest.csv"], { split: "validation" }, ["dev.csv"]],
    [["test/10.jsonl", "test/9.jsonl", "train/1.jsonl"], {}, ["test/9.jsonl", "test/10.jsonl"]],
    [["test.csv", "test.parquet"], {}, ["test.parquet"]],
    [["fr/test.csv", "ja/test.csv"], { config: "ja" }, ["ja/test.csv"]],
    [
      ["data/test_hard-00000-of-00001.parquet", "data/test-00000-of-00001.parquet"],
      { split: "test_hard" },
      ["data/test_hard-00000-of-00001.parquet"],
    ],
    [["jeu d'été #1.csv"], {}, ["jeu d'été #1.csv"]],
  ])("are chosen among %j for %j", async (names, source, chosen) => {
    expect((await (await setUp(names)).get(source)).contents).toEqual(chosen);
  });

  test("follow the dataset's card", async () => {
    const card = `---\nconfigs:\n- config_name: a\n  data_files: x.csv\n- config_name: b\n  default: true
  data_files:\n  - split: hard\n    path: y/*.csv\n---\n# Card`;
    const { get } = await setUp({ "README.md": card, "x.csv": "x", "y/1.csv": "y", "test.csv": "unlisted" });
    expect([(await get()).contents, (await get({ config: "a" })).contents]).toEqual([["y"], ["x"]]);
  });

  test("come from the Hub's conversion when the dataset has none that can be read", async () => {
    const { get, hub } = await setUp(["loader.py"], ({ path }) => {
      if (path.endsWith("/parquet")) return { default: { test: [`${hub.url}${path}/default/test/0.parquet`] } };
      return path.endsWith("0.parquet") ? reply(200, "converted") : undefined;
    });
    expect((await get()).contents).toEqual(["converted"]);
  });

  test("are unpacked when they are gzip files, and read once", async () => {
    const { get, files } = await setUp({ "fewshot.json": "unrelated", "test.jsonl.gz": gzipSync("cases") });
    expect([(await get()).contents, (await get({}, {}, true)).contents]).toEqual([["cases"], ["cases"]]);
    files["test.jsonl.gz"] = gzipSync("cases").subarray(0, 15);
    await expect(get()).rejects.toThrow("not a whole gzip file");
    Object.assign(files, { "test.jsonl": "cases", "test.jsonl.gz": gzipSync("cases") });
    expect((await get()).contents).toEqual(["cases"]);
  });

  test("are announced when no split was named", async () => {
    const { get, notes } = await setUp(["train.csv", "test.csv"]);
    await get();
    expect(notes).toEqual([expect.stringContaining('using the split "test"')]);
  });

  test.each([
    [["test.csv"], { split: "tset" }, 'did you mean "test"'],
    [["fr/test.csv", "ja/test.csv"], {}, "set `config` to one of: fr, ja"],
    [shards.slice(1), {}, "only 2 of its 3 shards"],
    [["loader.py"], {}, "no data file"],
    [["test.jsonl.zst", "fewshot.json"], {}, "no data file"],
    [["test/data.arrow", "train.csv"], {}, "no data file"],
    [["test.csv"], { revision: "v9" }, 'no revision "v9"'],
    [["test.csv"], { hub: "../up" }, "owner/name"],
  ])("are not guessed among %j for %j", async (names, source, message) => {
    await expect((await setUp(names)).get(source)).rejects.toThrow(message);
  });
});

describe("the cache", () => {
  test("spares a second download, until the dataset changes", async () => {
    const { hub, files, get } = await setUp(["test.csv"]);
    const first = await get();
    expect([await get(), hub.storage.requests.length]).toEqual([first, 1]);
    files["test.csv"] = "TEST.CSV";
    expect(await get()).toMatchObject({ contents: ["TEST.CSV"], revision: hub.commit() });
    expect(await get({ revision: first.revision })).toEqual(first);
  });

  test("answers alone when offline, and says so when it cannot", async () => {
    const { hub, get } = await setUp(["test.csv"]);
    await expect(get({}, { HF_HUB_OFFLINE: "1" })).rejects.toThrow(/not in the cache.*HF_HUB_OFFLINE.*--cases/s);
    await expect(get({}, {}, true)).rejects.toThrow(/not in the cache.*bareme run/s);
    expect(hub.requests).toEqual([]);
    const [online, asked] = [await get(), hub.requests.length];
    expect([await get({}, { HF_HUB_OFFLINE: "1" }), await get({}, {}, true), hub.requests.length]).toEqual([
      online,
      online,
      asked,
    ]);
  });

  test("stands in for a Hub that cannot be reached", async () => {
    const { hub, get, notes } = await setUp(["test.csv", "train.csv"]);
    const online = await get({ split: "test" });
    hub.close();
    expect([await get({ split: "test" }), notes]).toEqual([online, [expect.stringContaining("using the cached copy")]]);
    await expect(get({ split: "train" })).rejects.toThrow(/offline.*--cases/s);
  });

  test("replaces a file that was cut after its download", async () => {
    const { get } = await setUp(["test.csv"]);
    writeFileSync((await get()).files[0], "te");
    await expect(get({}, {}, true)).rejects.toThrow("not in the cache");
    expect((await get()).contents).toEqual(["test.csv"]);
  });

  test("keeps every file inside its folder", async () => {
    const { home, get } = await setUp(["a\\..\\..\\test.csv"]);
    expect((await get()).files).toEqual([expect.stringMatching(/a%5c\.\.%5c\.\.%5ctest.csv$/)]);
    expect(readdirSync(home)).toEqual(["bareme"]);
  });
});

describe("a download that goes wrong", () => {
  const faults = {
    "breaks off": [
      (response) => void response.writeHead(200, { "content-length": 8 }).write("te", () => response.destroy()),
      "interrupted",
    ],
    "ends early without a length": [(response) => void response.writeHead(200).end("te"), "interrupted at 2 of 8"],
    "holds other bytes": [() => reply(200, "TEST.CSV"), "fails its checksum"],
  };

  test.each(Object.entries(faults))("is never taken for a whole one when it %s", async (_, [fault, message]) => {
    let failures = 5;
    const { home, get } = await setUp(["test.csv"], ({ path }, response) =>
      path.startsWith("/test.csv") && failures-- > 0 ? fault(response) : undefined,
    );
    await expect(get()).rejects.toThrow(message);
    expect(readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toEqual([]);
    expect((await get()).contents).toEqual(["test.csv"]);
  });

  test.each([
    ["before its reply", () => undefined],
    ["within its reply", (response) => response.writeHead(200, { "content-length": 8 }).write("te")],
  ])("fails when the server falls silent %s", async (_, begin) => {
    const { get } = await setUp(["test.csv"], ({ path }, response) =>
      path.startsWith("/test.csv") ? new Promise(() => begin(response)) : undefined,
    );
    await expect(get({}, { HF_HUB_DOWNLOAD_TIMEOUT: "0.3" })).rejects.toThrow("it sent nothing for 0.3 s");
  });

  test("does not mix the shards of two revisions", async () => {
    const { files, get } = await setUp(shards, ({ path }) => {
      if (path.startsWith(`/${shards[0]}`)) files[shards[1]] = shards[1].toUpperCase();
    });
    expect((await get()).contents).toEqual(shards);
    expect((await get()).contents[1]).toBe(shards[1].toUpperCase());
  });

  test("waits as long as a rate limit asks", async () => {
    let limited = 1;
    const { get, notes } = await setUp(["test.csv"], () =>
      limited-- > 0 ? reply(429, {}, { ratelimit: '"api";r=0;t=1' }) : undefined,
    );
    expect([(await get()).contents, notes]).toEqual([["test.csv"], [expect.stringContaining("waiting 1 s")]]);
  });

  test.each([
    [401, "GatedRepo", /is gated.*accept its terms.*HF_TOKEN.*--cases/s],
    [401, "RepoNotFound", /was not found.*--cases/s],
    [401, undefined, /missing, private or gated.*--cases/s],
    [200, undefined, /not a list of files/],
  ])("explains HTTP %s %s", async (status, code, message) => {
    const { get } = await setUp([], () => reply(status, "<html>", code && { "x-error-code": code }));
    await expect(get()).rejects.toThrow(message);
  });
});

test("a proxy carries the requests, unless NO_PROXY exempts the host", async () => {
  const { get } = await setUp(["test.csv"]);
  const proxy = await serve(() => reply(404, {}, { "x-error-code": "RepoNotFound" }));
  await expect(get({}, { HTTP_PROXY: proxy.url })).rejects.toThrow("was not found");
  expect((await get({}, { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" })).contents).toEqual(["test.csv"]);
  expect((await get({}, { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.0/8" })).contents).toEqual(["test.csv"]);
  expect(proxy.requests).toHaveLength(1);
  await expect(get({}, { HTTP_PROXY: "socks5://127.0.0.1" })).rejects.toThrow("HTTP_PROXY is not an http://");
});
