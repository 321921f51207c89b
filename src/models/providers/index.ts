import type { Provider } from "../provider.ts";
import { anthropic } from "./anthropic.ts";
import { azure } from "./azure.ts";
import { compatible } from "./compatible.ts";
import { endpoint } from "./endpoint.ts";
import { google } from "./google.ts";
import { llamacpp } from "./llamacpp.ts";
import { mistral } from "./mistral.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";
import { vertex } from "./vertex.ts";

export const providers: ReadonlyMap<string, Provider> = new Map(
  Object.entries({ openai, azure, anthropic, google, vertex, mistral, ollama, llamacpp, compatible, endpoint }),
);
