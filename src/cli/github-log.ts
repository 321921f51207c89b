/** The runner obeys `::` that opens a line, whatever blank or invisible characters come first, and `##[` anywhere. */
const commandOpening = /(?<=^[\p{Z}\p{C}\p{M}]{0,200}:[\p{Cf}\p{M}]{0,200})(?=:)|(?<=##)(?=\[)/gmu;

/** A text in which no answer can act as a command of GitHub Actions. */
export function withoutCommands(text: string): string {
  return text.replace(commandOpening, " ");
}

/** The same for JSON, whose values stay as they are: no line of it opens with a user's text. */
export function withoutCommandsInJson(json: string): string {
  return json.replaceAll("##[", "##\\u005b");
}

/** Does the same to all that is written to a stream, where a user's own module prints too. */
export function guardLog(stream: NodeJS.WriteStream): void {
  const write = stream.write.bind(stream) as (chunk: string | Uint8Array, ...rest: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === "string" ? chunk : Buffer.from(chunk).toString();
    const guarded = withoutCommands(text);
    return write(guarded === text ? chunk : guarded, ...rest);
  };
}
