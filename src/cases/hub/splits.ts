import { posix } from "node:path";
import * as z from "zod";
import { invalid } from "../../core/errors.ts";
import { suggest } from "../../core/names.ts";
import { parseYaml } from "../../io/yaml.ts";
import { type HubSource, localFileFix } from "./source.ts";

/** A data file, with the part of the dataset that it belongs to. */
export interface SplitFile {
  readonly path: string;
  readonly config: string;
  readonly split: string;
}

/** Where a dataset holds one split in several formats, the first of these is read. */
const extensions = [".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx"];
/** Data that only the Hub's conversion can give. It still counts as a split's, so that no other file is taken for it. */
const unreadable = /\.(arrow|(jsonl?|ndjson|[ct]sv)\.(zst|bz2|xz|lz4|zip))$/i;
const notData = /(^|\/)(\.|__)|(^|\/)(dataset_infos?|dataset_dict|config|state|metadata|croissant)\.json$/;
const shard = /^(.+)-(\d{5})-of-(\d{5})/;
/** The words that name a split in a path, as the Hub documents them, in the order in which a split is preferred. */
const splitWords = {
  test: /(^|[-._ /\d])(test|testing|eval|evaluation)[-._ /\d]/i,
  validation: /(^|[-._ /\d])(validation|valid|val|dev)[-._ /\d]/i,
  train: /(^|[-._ /\d])(train|training)[-._ /\d]/i,
};

const patterns = z.union([z.string(), z.array(z.string())]);
const cardSchema = z.object({
  configs: z.array(
    z.object({
      config_name: z.coerce.string(),
      default: z.boolean().optional(),
      data_dir: z.string().optional(),
      data_files: z.union([patterns, z.array(z.object({ split: z.coerce.string(), path: patterns }))]).optional(),
    }),
  ),
});
type Card = z.output<typeof cardSchema>;

export function isDataFile(path: string): boolean {
  return (isReadable({ path }) || unreadable.test(path)) && !notData.test(path);
}

export function isReadable({ path }: { readonly path: string }): boolean {
  return extensions.includes(extensionOf(path));
}

/** That of the content, for a gzip file. */
export function extensionOf(path: string): string {
  return posix.extname(path.toLowerCase().replace(/\.gz$/, ""));
}

/** The `configs` at the head of a dataset's README, where it has usable ones. */
export function parseCard(readme: string): Card | undefined {
  const [, frontMatter = ""] = /^\ufeff?---\r?\n(.*?)\n---/s.exec(readme) ?? [];
  try {
    return cardSchema.parse(parseYaml(frontMatter.trimEnd(), "README.md").value);
  } catch {
    return undefined;
  }
}

/** Sorts data files into configs and splits: as the dataset's card says, or else by their paths. */
export function layOut<File extends { path: string }>(
  files: readonly File[],
  card: Card | undefined,
): (File & SplitFile)[] {
  const declared = (card?.configs ?? []).flatMap(({ config_name: config, data_dir = "", data_files }) => {
    const matching = (globs: string | string[]): File[] => {
      const tests = [globs].flat().map((glob) => globPattern(posix.join(data_dir, glob)));
      return files.filter(({ path }) => tests.some((test) => test.test(path)));
    };
    if (data_files === undefined) return layOut(matching("**"), undefined).map((file) => ({ ...file, config }));
    return [data_files].flat().flatMap((entry) => {
      const { split, path } = typeof entry === "string" ? { split: "train", path: entry } : entry;
      return matching(path).map((file) => ({ ...file, config, split }));
    });
  });
  if (declared.length > 0) return declared;
  const hasSplits = files.some(({ path }) => splitOf(path));
  return files.flatMap((file) => {
    const split = hasSplits ? splitOf(file.path) : "train";
    return split ? [{ ...file, config: configOf(file.path), split }] : [];
  });
}

function splitOf(path: string): string | undefined {
  const byWord = (text: string): string | undefined =>
    Object.entries(splitWords).find(([, word]) => word.test(text))?.[0];
  const name = posix.basename(path);
  const sharded = shard.exec(name)?.[1];
  return (path === `data/${name}` ? sharded : undefined) ?? byWord(name) ?? byWord(path) ?? sharded;
}

function configOf(path: string): string {
  const isSplit = (folder: string): boolean => Object.values(splitWords).some((word) => word.test(`${folder}/`));
  const folders = path.split("/").slice(0, -1);
  return folders.find((folder) => folder !== "data" && !isSplit(folder)) ?? "default";
}

function globPattern(glob: string): RegExp {
  const wildcards: Readonly<Record<string, string>> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const source = glob.replace(/\[\w[\w-]*\]|\*\*\/?|[^\w/]/g, (part) =>
    part.length > 2 && part.startsWith("[") ? part : (wildcards[part] ?? `\\${part}`),
  );
  return new RegExp(`^${source}$`);
}

/** The files of the config and split asked for, in order. A split that nobody named is announced. */
export function chooseFiles<File extends SplitFile>(
  files: readonly File[],
  source: HubSource,
  card: Card | undefined,
  notify: (message: string) => void,
): File[] {
  const pick = (from: readonly File[], key: "config" | "split", defaults: readonly (string | undefined)[]): File[] => {
    const names = [...new Set(from.map((file) => file[key]))];
    const name = source[key] ?? (names.length === 1 ? names[0] : defaults.find((one) => one && names.includes(one)));
    if (name === undefined) {
      throw invalid(`the dataset ${source.hub} has several ${key}s`, {
        fix: `set \`${key}\` to one of: ${names.join(", ")}`,
      });
    }
    if (!names.includes(name)) {
      throw invalid(`the dataset ${source.hub} has no ${key} "${name}"`, { fix: suggest(name, names) });
    }
    if (key === "split" && !source.split && names.length > 1) {
      notify(`${source.hub}: using the split "${name}" of ${names.join(", ")}; set \`split\` to choose another`);
    }
    return from.filter((file) => file[key] === name);
  };
  const preferred = card?.configs.find((config) => config.default)?.config_name;
  const chosen = pick(pick(files, "config", [preferred, "default"]), "split", Object.keys(splitWords));
  const extension = extensions.find((one) => chosen.some(({ path }) => extensionOf(path) === one));
  const sameFormat = chosen.filter(({ path }) => card || !extension || extensionOf(path) === extension);
  // A file that is there both packed and unpacked is read once.
  const ordered = [...new Map(sameFormat.map((file) => [file.path.replace(/\.gz$/i, ""), file])).values()].sort(
    (a, b) => a.path.localeCompare(b.path, "en", { numeric: true }),
  );
  const shards = Number(shard.exec(posix.basename(ordered[0]?.path ?? ""))?.[3]);
  if (shards > ordered.length && !card) {
    const fix = `name another \`revision\`, or ${localFileFix}`;
    throw invalid(`the dataset ${source.hub} has only ${ordered.length} of its ${shards} shards`, { fix });
  }
  return ordered;
}
