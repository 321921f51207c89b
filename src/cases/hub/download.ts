import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { invalid } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import { jsonIn } from "../../core/json.ts";
import { writeAtomically } from "../../io/write.ts";
import { type HubCache, sizeOf } from "./cache.ts";
import { connect, type HubClient, type HubReply } from "./client.ts";
import { type Dataset, type HubOptions, type HubSource, HubUnreachable, localFileFix } from "./source.ts";
import { chooseFiles, isDataFile, layOut, parseCard, type SplitFile } from "./splits.ts";

interface RemoteFile {
  readonly path: string;
  readonly url: string;
  readonly size?: number;
  /** Changes with the content. */
  readonly oid?: string;
  readonly sha256?: string;
}

const treeSchema = z.array(
  z.object({
    type: z.string().default("file"),
    path: z.string(),
    size: z.number().optional(),
    oid: z.string().optional(),
    lfs: z.object({ oid: z.string().optional() }).nullish(),
  }),
);
const conversionSchema = z.record(z.string(), z.record(z.string(), z.array(z.url())));

/** Brings the cache up to date with the Hub, downloading only what it lacks. */
export async function downloadDataset(source: HubSource, cache: HubCache, options: HubOptions): Promise<Dataset> {
  const client = await connect(source, options);
  try {
    const listed = await listFiles(client, source);
    const data = listed.filter(({ path }) => isDataFile(path));
    const converted = data.length === 0 ? await listConversion(client, source) : [];
    const first = data[0] ?? converted[0];
    if (!first) {
      const fix = `Barème reads Parquet, CSV and JSON Lines: ${localFileFix}`;
      throw invalid(`the dataset ${source.hub} has no data file that can be read`, { fix });
    }
    // A mirror may not name the commit. Its listing still changes whenever a file does.
    const commit = (await client.ask("HEAD", first.url, async (reply) => reply.commit)) ?? hashOf(listed);

    const fetchFile = async (file: RemoteFile, progress?: HubOptions["progress"]): Promise<string> => {
      const local = cache.pathOf(commit, file.path);
      const size = await sizeOf(local);
      if (size !== undefined && size === (file.size ?? size)) return local;
      await client.ask("GET", file.url, (reply) => {
        if (reply.commit === undefined || reply.commit === commit) {
          return writeAtomically(local, checked(file, reply, progress));
        }
        throw invalid(`the dataset ${source.hub} changed during its download`, { fix: "run the command again" });
      });
      return local;
    };

    const readme = listed.find(({ path }) => path === "README.md");
    const card = readme && data.length > 1 ? parseCard(await readFile(await fetchFile(readme), "utf8")) : undefined;
    const chosen = chooseFiles([...layOut(data, card), ...converted], source, card, options.notify);
    for (const file of chosen) await fetchFile(file, options.progress);
    return await cache.remember(
      commit,
      chosen.map(({ path }) => path),
    );
  } finally {
    await client.close();
  }
}

async function listFiles(client: HubClient, source: HubSource): Promise<RemoteFile[]> {
  const revision = encodeURIComponent(source.revision ?? "main");
  const files: RemoteFile[] = [];
  const pages = new Set([`${client.endpoint}/api/datasets/${source.hub}/tree/${revision}?recursive=true`]);
  for (const page of pages) {
    const [entries, link] = await client.ask(
      "GET",
      page,
      async (reply) => [await parseReply(reply, treeSchema), reply.headers.link] as const,
    );
    for (const { type, path, size, oid, lfs } of entries) {
      const url = `${client.endpoint}/datasets/${source.hub}/resolve/${revision}/${path.split("/").map(encodeURIComponent).join("/")}`;
      // The Hub masks the checksums of a gated dataset.
      if (type === "file") files.push({ path, url, size, oid, sha256: /^[\da-f]{64}$/.exec(lfs?.oid ?? "")?.[0] });
    }
    const next = /<([^>]+)>;\s*rel="?next/.exec(`${link}`)?.[1];
    if (next && URL.canParse(next, page)) pages.add(onEndpoint(new URL(next, page), client));
  }
  return files;
}

/** The Parquet files that the Hub derives from the latest revision of a dataset kept in any other form. */
async function listConversion(
  client: HubClient,
  { hub, revision = "main" }: HubSource,
): Promise<(RemoteFile & SplitFile)[]> {
  if (revision !== "main") return [];
  const address = `${client.endpoint}/api/datasets/${hub}/parquet`;
  const configs = await client
    .ask("GET", address, (reply) => parseReply(reply, conversionSchema))
    .catch((error) => {
      if (error instanceof HubUnreachable) throw error;
      return {};
    });
  return Object.entries(configs).flatMap(([config, splits]) =>
    Object.entries(splits).flatMap(([split, urls]) =>
      urls.map((url, at) => ({
        config,
        split,
        path: `${config}/${split}/${at}.parquet`,
        url: onEndpoint(new URL(url), client),
      })),
    ),
  );
}

/** A mirror passes on the Hub's own links unchanged, and it is the mirror that the user chose to reach. */
function onEndpoint(link: URL, { endpoint }: HubClient): string {
  const api = link.pathname.indexOf("/api/datasets/");
  return api < 0 ? link.href : endpoint + link.pathname.slice(api) + link.search;
}

async function parseReply<T>({ body }: HubReply, schema: z.ZodType<T>): Promise<T> {
  const { data } = schema.safeParse(jsonIn(await text(body)));
  if (data === undefined) throw new Error("its reply is not a list of files, and may be the sign-in page of a network");
  return data;
}

/** The bytes of a file, ending in an error unless they are all that the listing promised. */
async function* checked(
  file: RemoteFile,
  reply: HubReply,
  progress?: HubOptions["progress"],
): AsyncIterable<Uint8Array> {
  const total = file.size ?? Number(reply.headers["content-length"]);
  const digest = createHash("sha256");
  let bytes = 0;
  for await (const chunk of reply.body) {
    if (bytes + chunk.length > total) throw new Error(`${file.path} is longer than the ${total} bytes announced`);
    progress?.(file.path, bytes, total || 0);
    bytes += chunk.length;
    digest.update(chunk);
    yield chunk;
  }
  if (bytes < total) throw new Error(`the download of ${file.path} was interrupted at ${bytes} of ${total} bytes`);
  if (file.sha256 && file.sha256 !== digest.digest("hex")) throw new Error(`${file.path} fails its checksum`);
  progress?.(file.path, bytes, bytes);
}
