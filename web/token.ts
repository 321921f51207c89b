/**
 * The viewer's token is kept in the storage of its origin, which includes the port. A cookie would go to every port
 * of 127.0.0.1, where another user may be listening.
 */
const key = "token";

/** For a browser that refuses storage. */
let unstored: string | undefined;

/** The viewer has refused a request that lacks its token. */
export class TokenNeeded extends Error {}

const bearerHeader = (token: string | null): HeadersInit => ({
  authorization: `Bearer ${encodeURIComponent(token ?? "")}`,
});

/** Read for each request, so that an open tab follows a viewer that has been started again. */
export function authorization(): HeadersInit {
  try {
    return bearerHeader(unstored ?? localStorage.getItem(key));
  } catch {
    return bearerHeader(null);
  }
}

/** Takes the token out of the address. An outdated one, from a bookmark say, does not replace the one that works. */
export async function takeToken(): Promise<void> {
  const token = new URLSearchParams(location.search).get(key);
  if (token === null) return;
  const response = await fetch("api/token", { headers: bearerHeader(token) }).catch(() => undefined);
  if (response?.ok) keep(token);
  history.replaceState(history.state, "", location.pathname + location.hash);
}

function keep(token: string): void {
  try {
    localStorage.setItem(key, token);
  } catch {
    unstored = token;
  }
}
