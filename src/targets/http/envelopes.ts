import { isList, isObject, type Json, type JsonObject, valueAt } from "../../core/json.ts";

/** An object on the way to a value, with the key that leads on. */
export type Envelope = readonly [envelope: JsonObject, key: string];

/** The objects that a path goes through, outermost first, as far as the reply has them. */
export function envelopesOn(reply: Json, path: string): Envelope[] {
  if (isObject(reply) && Object.hasOwn(reply, path)) return [[reply, path]];
  return along(
    reply,
    path
      .replace(/^\$(?=$|[.[])/, "")
      .replaceAll("[]", "[*]")
      .match(/[^.[\]]+/g) ?? [],
  );
}

function along(value: Json | undefined, [key, ...rest]: readonly string[]): Envelope[] {
  if (key === undefined) return [];
  if (key === "*" && isList(value)) return value.flatMap((item) => along(item, rest));
  const inner = along(valueAt(value, key), rest);
  return isObject(value) ? [[value, key], ...inner] : inner;
}
