import type { StepDetail } from "../core/run.ts";

/** A model's reply is usually the answer itself. It is then stored once, and `echo` is the index of its span. */
export interface StoredDetail extends StepDetail {
  readonly echo?: number;
}

export function packed(detail: StepDetail): StoredDetail {
  const { answer, spans } = detail;
  const echo = answer ? spans.findIndex(({ output }) => output === answer.text) : -1;
  return echo < 0 ? detail : { ...withOutput(detail, echo, undefined), echo };
}

export function unpacked({ echo, ...detail }: StoredDetail): StepDetail {
  return echo === undefined ? detail : withOutput(detail, echo, detail.answer?.text);
}

function withOutput(detail: StepDetail, index: number, output: string | undefined): StepDetail {
  return { ...detail, spans: detail.spans.map((span, at) => (at === index ? { ...span, output } : span)) };
}
