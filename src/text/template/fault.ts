import { type InvalidInput, invalid } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { nearest } from "../../core/names.ts";
import type { Prompt } from "../../core/resources.ts";
import { restoreBraces } from "./braces.ts";

/** A fault at a character of a prompt, placed by its file and line. */
export function faultIn({ text, file }: Prompt, offset: number, fault: string, fix?: string): InvalidInput {
  // A secret that the fault quotes is hidden only in its own spelling.
  const message = restoreBraces(fault);
  const line = text.slice(0, offset).split("\n").length;
  return file === undefined
    ? invalid(`line ${line} of the prompt: ${message}`, { fix })
    : invalid(message, { file, line, fix });
}

export function unknownName(prompt: Prompt, offset: number, name: string, scope: JsonObject): InvalidInput {
  const others = Object.keys(scope).filter((other) => other !== name && scope[other] !== undefined);
  const likely = nearest(name, others);
  return faultIn(prompt, offset, `"${name}" has no value`, likely && `did you mean "${likely}"?`);
}
