import type { Answer, Source } from "../../core/answer.ts";
import { type Case, type CheckName, type ExpectedCall, showReferences, type Turn } from "../../core/case.ts";
import { textOf } from "../../core/json.ts";
import { isUsersOwn } from "../../core/scorer.ts";
import type { RunMetric } from "../../results/attempts.ts";
import { documentOf } from "../../text/source.ts";

/** What a case requires, and what an answer holds beside its text to check that against. Nothing says what was met. */
export interface Requirements {
  /** One a line. */
  readonly requirements?: string;
  readonly retrieved_documents?: string;
  readonly cited_documents?: string;
  readonly also_said?: string;
}

const requiringFields = ["must_include", "must_not_include", "sources", "expect_tools", "forbid_tools"];

/** A judge that was not shown them is compared with people who were not either. */
export function restsOnRequirements({ scorer }: Partial<RunMetric> = {}): boolean {
  if (scorer === undefined || scorer.models.length === 0 || isUsersOwn(scorer)) return true;
  return scorer.reads?.some((field) => requiringFields.includes(field)) ?? scorer.kind === "checks";
}

export function requirementsOf(testCase: Case, { sources, citations, alsoSaid, turns }: Answer): Requirements {
  const { checks, turns: scripted = [] } = testCase;
  const ofTurn = (turn: Turn, index: number): string[] =>
    [
      ...line("Reference", showReferences(turn)),
      ...line("Criterion", turn.criterion),
      ...linesOf({ ...turn, checks: turn.checks ?? checks }),
    ].map((text) => `Turn ${index + 1} · ${text}`);
  const parts = [testCase, ...scripted];
  const expectsSources = parts.some((part) => part.sources.length > 0);
  const documents = (pick: "sources" | "citations", own?: readonly Source[]): string | undefined => {
    const lists = turns?.map(({ answer }, index) => line(`Turn ${index + 1}`, namesOf(answer[pick])));
    return expectsSources ? (lists ? lists.flat().join("\n") : namesOf(own)) || undefined : undefined;
  };
  const said = turns ? turns.flatMap(({ answer }) => answer.alsoSaid ?? []).join("\n\n") : alsoSaid;
  return {
    requirements: [...linesOf(testCase), ...scripted.flatMap(ofTurn)].join("\n") || undefined,
    retrieved_documents: documents("sources", sources),
    cited_documents: documents("citations", citations),
    also_said: (parts.some((part) => part.must_not_include.length > 0) && said) || undefined,
  };
}

function linesOf(part: Turn): string[] {
  const { must_include, must_not_include, sources, expect_tools, forbid_tools, checks } = part;
  const isChecked = (name: CheckName): boolean => checks?.includes(name) ?? name !== "citation";
  const refuses = isChecked("refusal") ? (part.expect_refusal ?? (checks && true)) : undefined;
  const quoted = (phrases: readonly string[]): string => phrases.map((phrase) => `"${phrase}"`).join(", ");
  return [
    ...(refuses === undefined ? [] : [refuses ? "Must refuse" : "Must not refuse"]),
    ...line("Must include", isChecked("contains") && quoted(must_include)),
    ...line("Must not include", isChecked("forbidden") && quoted(must_not_include)),
    ...line(isChecked("citation") ? "Sources to cite" : "Expected sources", sources.join(", ")),
    ...line("Expected calls", expect_tools && (expect_tools.map(showCall).join(", ") || "none")),
    ...line("Must not call", forbid_tools?.join(", ")),
  ];
}

const line = (label: string, text?: string | false): string[] => (text ? [`${label}: ${text}`] : []);

const showCall = ({ name, arguments: given }: ExpectedCall): string => (given ? `${name}(${textOf(given)})` : name);

const namesOf = (sources: readonly Source[] = []): string =>
  [...new Set(sources.flatMap((source) => documentOf(source) ?? []))].join(", ");
