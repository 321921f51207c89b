import { hash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** Any port, since a tunnel may bring the viewer to another. */
const ownHost = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/**
 * Keeps other sites out: the `Host` check stops DNS rebinding, and the `Origin` check stops cross-site requests.
 */
export function guard(policy: string): MiddlewareHandler {
  const headers = {
    "content-security-policy": `${policy}; frame-ancestors 'none'`,
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
  };
  return async (context, next) => {
    for (const [name, value] of Object.entries(headers)) context.header(name, value);
    const { host = "", origin } = context.req.header();
    if (!ownHost.test(host))
      return context.json({ message: "the viewer answers only at 127.0.0.1 and localhost" }, 403);
    const reads = ["GET", "HEAD"].includes(context.req.method);
    if (origin === undefined ? !reads : origin !== `http://${host}`) {
      return context.json({ message: "the viewer takes requests only from its own pages" }, 403);
    }
    return next();
  };
}

/** Keeps the machine's other users out. Only the document is served without the token, as it holds no data. */
export function requireToken(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => hash("sha256", text, "buffer");
  return async (context, next) => {
    const given = context.req.query("token") ?? context.req.header("authorization")?.replace(/^Bearer /i, "") ?? "";
    if (context.req.path === "/" || timingSafeEqual(digest(given), digest(token))) return next();
    const message = "the viewer needs its token: open the whole address that `bareme view` printed";
    return context.json({ message }, 401, { "www-authenticate": "Bearer" });
  };
}
