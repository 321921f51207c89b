import { excerpt, isBareError } from "../core/failed-reply.ts";
import { isObject, type Json, type JsonObject, jsonIn } from "../core/json.ts";

const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(?:${phrases.join("|")})\\b`, "i");

/** What servers, gateways and runtimes say when they fail. */
const failurePhrase = anyOf(
  "(?:internal|server|runtime|unexpected|unknown|inference|upstream|cuda) error|error (?:occurred|while|during)",
  "bad (?:gateway|request)|too many requests|(?:service|model|server|temporarily) (?:is )?(?:unavailable|overloaded|busy)",
  "timed out|(?:gateway|request|read|upstream) time-?out|out of memory|(?:limit|quota|deadline) (?:exceeded|reached)",
  "model .{0,60}(?:loading|not (?:loaded|ready|found))|loading (?:the )?model|no healthy upstream",
  "connection (?:refused|reset)|try again later|something went wrong|missing authentication|invalid api key",
  "erreur (?:interne|(?:du )?serveur|est survenue|s.est produite)|service (?:temporairement )?indisponible",
  "réessayer plus tard|en cours de chargement",
);
/** As in `RuntimeError: …` or `Error: …`. */
const exceptionHeading = /^\W*[\w.]*(?:error|erreur|exception)\s*:/i;
/** Words that an answer may hold too, so they count in a terse text only. */
const failureWord = anyOf(
  "errors?|erreurs?|exception|failed|failure|crash(?:ed)?|aborted|cancell?ed|killed|oom|time-?out|expired",
  "unauthori[sz]ed|forbidden|denied|throttled|rate.limit(?:ed)?|quota|exceed(?:s|ed)|too (?:long|large|many)",
  "invalid|missing|unsupported|not (?:found|allowed|implemented|ready|available|loaded|authenticated)",
  "unavailable|indisponible|unreachable|offline|(?:is|are) down|overloaded|busy|at capacity|maintenance",
  "loading|starting|warming|initiali[sz]ing|queued?|pending|processing|please wait|retry|try again|success(?:fully)?",
);
const terseLength = 120;

const stateKey = /^(status|state|code|status_?code|ret_?code|ret|errno)$/i;
const goodState = /^(0|200|true|ok|success(ful)?|succeeded|completed?|done|finished|ready)$/i;
const unfinishedState =
  /^(\w+[ _-])?(loading|starting|queued?|pending|processing|running|progress|timed?.?out|busy|unavailable|overloaded|cancell?ed)$/i;
const payloadKey =
  /^(data|results?|outputs?|answer|reply|completion|predictions?|(job|task)_?id|retry_?after|estimated_time)$/i;
const generationKey = /^(usage|finish_reason|done_reason|role)$/;

/**
 * Why a plain endpoint's reply is the server's own report and no answer, if it is. `message` and a bare string are
 * where servers put both, so doubt there counts against the answer. `text` is what the reply has under any other key.
 */
export function serverReportIn(reply: Json, text: string | undefined): string | undefined {
  if (typeof reply === "string")
    return reply.length <= terseLength && opensWithFailure(reply) ? excerpt(reply) : undefined;
  if (!isObject(reply)) return undefined;
  const { message } = reply;
  if (statesOf(reply).some((state) => unfinishedState.test(state))) return excerpt(reply);
  if (text || typeof message !== "string") return undefined;
  if (statesOf(reply).some((state) => !goodState.test(state))) return excerpt(reply);
  const has = (kind: RegExp): boolean => Object.keys(reply).some((key) => kind.test(key));
  const isReport =
    text === undefined ? has(payloadKey) || (!has(generationKey) && readsAsReport(message)) : opensWithFailure(message);
  return isReport ? `${excerpt(reply)} (if that is an answer, send it under "text")` : undefined;
}

function statesOf(reply: JsonObject): string[] {
  return Object.entries(reply)
    .filter(([key, value]) => stateKey.test(key) && value !== null && typeof value !== "object")
    .map(([, value]) => String(value));
}

function readsAsReport(message: string): boolean {
  // A judge's verdict may well speak of errors.
  const json = jsonIn(message);
  if (isObject(json)) return isBareError(json);
  return opensWithFailure(message) || (message.length <= terseLength && failureWord.test(message));
}

function opensWithFailure(text: string): boolean {
  const opening = text.trimStart().slice(0, terseLength);
  return !/^[{`]|^<think/.test(opening) && (exceptionHeading.test(opening) || failurePhrase.test(opening));
}
