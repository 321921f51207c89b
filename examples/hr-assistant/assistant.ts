import { fileURLToPath } from "node:url";
import { traced } from "bareme";
import { createAssistant } from "./rag/assistant.mjs";

const documents = fileURLToPath(new URL("documents", import.meta.url));

/** The target: a question in, `{ answer, sources, citations }` out. `traced` shows each stage in the run's traces. */
export default createAssistant(documents, traced).answer;
