import { resolve } from "node:path";
import { codeOf, invalid, messageOf } from "../core/errors.ts";

type Explanation = readonly [cause: string, fix?: string];

const denied: Explanation = ["permission is denied", "check its owner and its permissions"];
const full: Explanation = ["the disk is full", "free some space, or choose another place"];
const fileAsFolder: Explanation = ["a part of its path is a file, not a folder", "check the path"];

const explanations: Readonly<Record<string, Explanation>> = {
  EACCES: denied,
  EPERM: ["permission is denied", "check its permissions, and close it in any program that has it open"],
  EBUSY: ["another program has locked it", "close it there, in Excel for instance"],
  EISDIR: ["it is a folder, not a file", "give the path of a file"],
  ENOTDIR: fileAsFolder,
  EEXIST: fileAsFolder,
  ENAMETOOLONG: ["its name is too long"],
  ELOOP: ["it is a link that leads back to itself"],
  EROFS: ["the disk is read-only", "choose another place"],
  ENOSPC: full,
  EFBIG: ["the file has reached its size limit", "choose another place"],
  EDQUOT: full,
};

/** A refusal by the file system, as a message for the user. Any other error is returned as it is. */
export function explainSystemError(error: unknown, action: "read" | "written", file: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const code = codeOf(error) ?? "";
  if (code === "ENOENT" && action === "read") {
    return invalid("this file does not exist", { file, fix: `check the path: it leads to ${resolve(file)}` });
  }
  const [cause, fix] = explanations[code] ?? [messageOf(error)];
  return invalid(`cannot be ${action}: ${cause}`, { file, fix });
}
