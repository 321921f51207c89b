import { expect, test } from "vitest";
import { isMovingAlias } from "./judge-model.ts";

test.each([
  "openai:gpt-4o",
  "openai:chatgpt-4o-latest",
  "anthropic:claude-sonnet-4-5",
  "google:gemini-2.5-flash",
  "mistral:mistral-large-latest",
  "azure:my-deployment",
  "ollama:llama3",
  "ollama:llama3:latest",
  "compatible:openai/gpt-4.1",
  "compatible:judge-latest",
])("%s may move", (id) => expect(isMovingAlias(id)).toBe(true));

test.each([
  "openai:gpt-4o-2024-08-06",
  "openai:gpt-4-0613",
  "anthropic:claude-sonnet-4-5-20250929",
  "vertex:claude-sonnet-4-5@20250929",
  "google:gemini-2.0-flash-001",
  "mistral:mistral-large-2411",
  "ollama:llama3.1:8b-instruct-q4_K_M",
  "llamacpp:stories260K",
  "compatible:my-judge",
])("%s is fixed", (id) => expect(isMovingAlias(id)).toBe(false));
