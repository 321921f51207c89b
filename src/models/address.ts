import { isWebAddress } from "../core/http.ts";
import { isSecretName } from "../core/secrets.ts";

/** An address without its credentials, for messages and run files. */
export function publicAddress(address: string): string {
  const url = new URL(address);
  url.username = url.password = "";
  for (const name of [...url.searchParams.keys()]) if (isSecretName(name)) url.searchParams.delete(name);
  return url.href.replace(/\/$/, "");
}

/** `path` under `base`, with the query of both. */
export function join(base: string, path: string): string {
  if (path === "") return base;
  const [root = "", baseQuery] = base.split("?");
  const [rest, pathQuery] = path.split("?");
  const query = [baseQuery, pathQuery].filter(Boolean).join("&");
  return `${root.replace(/\/+$/, "")}${rest}${query && `?${query}`}`;
}

/** The address without an ending that users may or may not write, such as `/v1`. */
export function without(address: string, ending: RegExp): string {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/\/+$/, "").replace(ending, "");
  return url.href;
}

/** Official SDKs differ on whether an address includes the API's version, and users may add the route, so all are taken. */
export function versioned(address: string, version: string): string {
  if (!isWebAddress(address)) return address;
  const root = without(address, /\/(messages|chat\/completions|models)$/);
  return /\/v\d\w*$/.test(new URL(root).pathname) ? root : join(root, `/${version}`);
}
