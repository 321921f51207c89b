import { createHash } from "node:crypto";
import { reply, serve } from "./server.ts";

const digest = (algorithm, content) => createHash(algorithm).update(content).digest("hex");

/**
 * A stand-in for the Hugging Face Hub that serves `files` as any dataset: it lists two files a page, and redirects
 * downloads to a second origin, `storage`. `intercept(request, response)` may answer for either server first.
 * `files` can be changed between runs, and `commit()` follows it; a commit that was listed can still be asked for.
 */
export async function serveHub(files, intercept = () => undefined) {
  const commit = () => digest("sha1", JSON.stringify(files));
  const commits = new Map();
  const unlessIntercepted = (handle) => (request, response) => {
    const answer = intercept(request, response);
    return answer ?? (response.headersSent ? undefined : handle(new URL(request.path, "http://hub")));
  };
  const storage = await serve(
    unlessIntercepted(({ pathname, searchParams }) =>
      reply(200, commits.get(searchParams.get("commit"))[decodeURIComponent(pathname.slice(1))]),
    ),
  );
  const hub = await serve(
    unlessIntercepted(({ pathname, searchParams }) => {
      const [, action, revision, path] = /\/(tree|resolve)\/([^/]+)\/?(.*)/.exec(pathname) ?? [];
      if (!action) return reply(404, {});
      commits.set(commit(), { ...files });
      const served = revision === "main" ? commit() : revision;
      if (!commits.has(served)) return reply(404, {}, { "x-error-code": "RevisionNotFound" });
      if (action === "resolve")
        return reply(302, "", { location: `${storage.url}/${path}?commit=${served}`, "x-repo-commit": served });
      const entries = Object.entries(commits.get(served)).map(([name, content]) => {
        return { type: "file", path: name, size: Buffer.byteLength(content), lfs: { oid: digest("sha256", content) } };
      });
      const start = Number(searchParams.get("cursor"));
      const link = `<${hub.url}${pathname}?recursive=true&cursor=${start + 2}>; rel="next"`;
      return reply(200, entries.slice(start, start + 2), start + 2 < entries.length ? { link } : {});
    }),
  );
  return { ...hub, storage, commit };
}
