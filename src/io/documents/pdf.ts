import { extractText, getDocumentProxy } from "unpdf";
import { invalid, messageOf } from "../../core/errors.ts";
import { readBytes } from "../bytes.ts";
import type { TextOptions } from "../text.ts";

export async function read(file: string, { notify }: TextOptions): Promise<string> {
  const pages = await pagesOf(new Uint8Array(await readBytes(file))).catch((error: unknown) => {
    const locked = error instanceof Error && error.name === "PasswordException";
    const message = locked ? "this PDF has a password" : `cannot be read as a PDF: ${messageOf(error)}`;
    throw invalid(message, { file, fix: "export it again, without a password" });
  });
  const blank = pages.filter((page) => page.trim() === "").length;
  if (blank === pages.length) {
    const fix = "it is probably a scan: run OCR on it, or put its text in its place";
    throw invalid("this PDF has no text layer that can be read", { file, fix });
  }
  if (blank * 2 >= pages.length) notify(`${file}: ${blank} of its ${pages.length} pages have no text layer`);
  // Japanese has no spaces, so its lines wrap in the middle of words.
  return pages
    .join("\n\n")
    .replace(/(?<=[、ぁ-鿿])\n(?=[、-鿿])/g, "")
    .trim();
}

async function pagesOf(bytes: Uint8Array): Promise<string[]> {
  // PDF.js would print its warnings on standard output, which `--json` keeps for the result.
  const document = await getDocumentProxy(bytes, { verbosity: 0 });
  try {
    return (await extractText(document)).text;
  } finally {
    await document.loadingTask.destroy();
  }
}
