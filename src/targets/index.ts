import { commandKind } from "./command.ts";
import { moduleKind } from "./function.ts";
import { httpKind } from "./http.ts";
import { modelKind } from "./model.ts";
import { pythonKind } from "./python.ts";
import { recordedKind } from "./recorded.ts";

export { functionTarget, type TargetContext, type TargetFunction, type TargetResult } from "./function.ts";

export const targetKinds = {
  model: modelKind,
  http: httpKind,
  module: moduleKind,
  python: pythonKind,
  command: commandKind,
  recorded: recordedKind,
};
