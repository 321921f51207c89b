import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../../io/paths.ts";

/** The pages as one document, with their script, styles and font inside it. Data may go between its two halves. */
interface PageDocument {
  /** Lets nothing run or load but the document's own script and styles. */
  readonly policy: string;
  readonly opening: string;
  readonly closing: string;
}

const icon =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E%3Crect width='24' height='24' rx='6' fill='%234750c4'/%3E%3Cpath d='M7.5 10.5l3.2 3.2 6-6.7M7 17.5h10' fill='none' stroke='white' stroke-width='1.8' stroke-linecap='round'/%3E%3C/svg%3E";

export function pageDocument(connect: "'self'" | "'none'"): PageDocument {
  const [script, style] = [built("pages.js"), built("pages.css")];
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(script)}`,
    `style-src ${allowed(style)}`,
    "img-src data:",
    "font-src data:",
    `connect-src ${connect}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const opening = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Barème</title>
<link rel="icon" href="${icon}">
<style>${style}</style>
</head>
<body>
<noscript>These pages need JavaScript. <code>bareme report RUN --format md</code> gives a run as text.</noscript>
<div id="app"></div>
`;
  return { policy, opening, closing: `<script>${script}</script>\n</body>\n</html>\n` };
}

const built = (name: string): string => readFileSync(packagePath("dist", "web", name), "utf8");
const allowed = (code: string): string => `'sha256-${hash("sha256", code, "base64")}'`;
