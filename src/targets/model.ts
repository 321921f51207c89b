import * as z from "zod";
import { invalid } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Message, ModelRequest } from "../core/model.ts";
import { modelSpec } from "../core/model-spec.ts";
import { targetKind } from "../core/resources.ts";
import { compileTemplate } from "../text/template.ts";
import { conversationFaults } from "./chat-messages.ts";
import { checked } from "./no-answer.ts";
import { known, scopeOf, templateFaults } from "./scope.ts";

const bareInput = "{{ input }}";

export const modelKind = targetKind({
  shape: {
    model: modelSpec.describe("A language model, as `provider:model` or with its settings."),
    system: z.string().optional().describe("The model's system prompt: a file or the text."),
    prompt: z.string().optional().describe("What the model is asked: a file or the text. By default the case's input."),
    syntax: z
      .enum(["liquid", "format"])
      .optional()
      .describe("Whether the prompts are Liquid or Python's `str.format`. By default, told from their braces."),
  },
  async build({ model: spec, system, prompt = bareInput, syntax }, resources) {
    const compile = async (role: Message["role"], pathOrText: string) => {
      const source = await resources.readPrompt(pathOrText);
      const isBare = role === "user" && pathOrText === bareInput;
      // The usual prompt needs no Liquid, which is slow to load.
      const template = isBare
        ? await compileTemplate({ ...source, text: "{input}" }, { known, syntax: "format" })
        : await compileTemplate(source, { known, syntax });
      return { role, source, template };
    };
    const model = await resources.model(spec);
    const turns = [...(system === undefined ? [] : [await compile("system", system)]), await compile("user", prompt)];
    const names = turns.flatMap(({ template }) => template.names);
    if (names.length === 0) {
      throw invalid("the target's prompt is the same for every case", {
        file: turns.at(-1)?.source.file,
        fix: "put {{ input }} where the question goes, or move the text to target.system",
      });
    }
    const render = (scope: JsonObject): ModelRequest => ({
      messages: turns.map(({ role, template }) => ({ role, content: template.render(scope) })),
    });
    return {
      identity: {
        model: model.identity,
        ...Object.fromEntries(turns.map(({ role, source }) => [role === "user" ? "prompt" : role, source.text])),
        ...(syntax && { syntax }),
      },
      models: [model],
      async answer(question, step) {
        return checked(await model.generate(render(scopeOf(question, step.repeat)), step), question.input);
      },
      verify(question) {
        let messages: readonly Message[] = [];
        const faults = templateFaults(question, names, (scope) => ({ messages } = render(scope)));
        return [...faults, ...conversationFaults(scopeOf(question, 1), messages)];
      },
      preview: (question) => ({ model, request: render(scopeOf(question, 1)) }),
    };
  },
});
