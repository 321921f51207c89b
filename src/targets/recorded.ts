import * as z from "zod";
import { checkSize } from "../core/failed-reply.ts";
import { fileOptions } from "../core/record.ts";
import { targetKind } from "../core/resources.ts";
import type { TargetReply } from "../core/target.ts";
import { checkedJson } from "./no-answer.ts";
import { readReply } from "./reply.ts";
import { targetFile } from "./target-file.ts";

const recordFile = z.strictObject({
  file: z.string().min(1).describe("The file of answers."),
  ...fileOptions,
});

export const recordedKind = targetKind({
  shape: {
    recorded: z
      .union([z.string().min(1), recordFile])
      .describe(
        "A file of answers made elsewhere: `id`, `answer`, and optionally `sources`, `citations`, `repeat`, `latency`.",
      ),
  },
  async build({ recorded }, resources) {
    const source = typeof recorded === "string" ? { file: recorded } : recorded;
    const { name, hash } = await targetFile(source.file, resources.folder);
    const { keyOf, readRecordings } = await import("./recorded/recordings.ts");
    const recordings = await readRecordings(resources.readRecords(source), source.file);
    return {
      identity: { ...source, recorded: name, file: hash },
      async answer({ id, input }, { repeat }): Promise<TargetReply> {
        const found = recordings.get(keyOf(id, repeat)) ?? recordings.get(keyOf(id));
        if (found) {
          const reply = found.reply();
          checkSize(JSON.stringify(reply));
          return { ...checkedJson(readReply(reply), input), seconds: found.seconds };
        }
        // Pandas writes a column of whole numbers that way as soon as one cell is empty.
        const hint = recordings.has(keyOf(`${id}.0`)) ? `; it spells an id "${id}.0"` : "";
        throw new Error(`${name} has no answer for case ${id}${repeat > 1 ? `, repeat ${repeat}` : ""}${hint}`);
      },
    };
  },
});
