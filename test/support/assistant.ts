import { join } from "node:path";
import { vi } from "vitest";
import { launch, root } from "./command.ts";

/** Serves the example assistant on a corpus for the length of a test, and gives the `http` target that asks it. */
export async function servedAssistant(corpus) {
  const { output } = launch(process.execPath, [join(root, "examples/hr-assistant/serve.mjs"), corpus, "0"], {
    cwd: root,
  });
  const [url] = await vi.waitUntil(() => /http:\S+(?=\n)/.exec(output.stdout), 30_000);
  return {
    url: `${url}/api/v1/qa`,
    body: { question: "{{ input }}" },
    retrieval: { url: `${url}/api/v1/search`, body: { query: "{{ input }}" } },
  };
}
