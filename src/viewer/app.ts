import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { InvalidInput, messageOf } from "../core/errors.ts";
import { pageDocument } from "../report/pages/document.ts";
import { guard, requireToken } from "./guard.ts";
import { Labelling } from "./labelling.ts";
import type { RunCatalog } from "./run-catalog.ts";
import { viewsOf } from "./views.ts";

/** One document, and a JSON route for each view. No address leads to a file. */
export function viewerApp(catalog: RunCatalog, token: string, notify: (message: string) => void): Hono {
  const { policy, opening, closing } = pageDocument("'self'");
  const labelling = new Labelling(catalog);
  const app = new Hono().use(guard(policy), requireToken(token), bodyLimit({ maxSize: 65_536 }));
  app.get("/", (context) => context.html(opening + closing));
  app.get("/api/token", (context) => context.json({}));
  for (const [name, view] of Object.entries(viewsOf(catalog, labelling))) {
    app.get(`/api/${name}`, async (context) => context.json(await view(context.req.query())));
  }
  app.put("/api/label", async (context) => {
    await labelling.save(await context.req.json().catch(() => undefined));
    return context.json({});
  });
  app.put("/api/claim", async (context) => {
    await labelling.claim(await context.req.json().catch(() => undefined));
    return context.json({});
  });
  app.notFound((context) => context.json({ message: "there is nothing at this address" }, 404));
  app.onError((error, context) => {
    if (error instanceof InvalidInput) return context.json({ message: error.message }, 400);
    notify(`${context.req.path} failed: ${error.stack}`);
    return context.json({ message: messageOf(error) }, 500);
  });
  return app;
}
