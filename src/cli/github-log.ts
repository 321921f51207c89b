/** The runner obeys `::` that opens a line, whatever blank or invisible characters come first, and `##[` anywhere. */
const commandOpening = /(?<=^[\p{Z}\p{C}\p{M}]{0,200}:[\p{Cf}\p{M}]{0,200})(?=:)|(?<=##)(?=\[)/gmu;

const underGitHub = (): boolean => process.env.GITHUB_ACTIONS === "true";

/** Under GitHub Actions, a text in which no answer can act as a workflow command. */
export function forLog(text: string): string {
  return underGitHub() ? text.replace(commandOpening, " ") : text;
}

/** The same for JSON, whose values stay as they are: no line of it opens with a user's text. */
export function jsonForLog(json: string): string {
  return underGitHub() ? json.replaceAll("##[", "##\\u005b") : json;
}

/** Does the same to all that is written to a stream, where a user's own module prints too. */
export function guardLog(stream: NodeJS.WriteStream): void {
  if (!underGitHub()) return;
  const write = stream.write.bind(stream) as (chunk: string | Uint8Array, ...rest: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === "string" ? chunk : Buffer.from(chunk).toString();
    const guarded = forLog(text);
    return write(guarded === text ? chunk : guarded, ...rest);
  };
}
