import type { MiddlewareHandler } from "hono";

/** Any port, since a tunnel may bring the viewer to another. */
const ownHost = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/**
 * Keeps other sites out. One that points its own name at this machine is known by its `Host`, and one that sends a
 * request from its own page by its `Origin`.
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
