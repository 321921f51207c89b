import { existsSync } from "node:fs";
import { type Browser, chromium, firefox } from "playwright-core";
import { beforeAll, describe, expect, onTestFinished } from "vitest";

// Playwright turns off updates, safe browsing and most telemetry. These are the rest of Firefox's own requests.
const offline = {
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.unified": false,
};

const browsers = [
  {
    name: "Chromium",
    variable: "BAREME_CHROMIUM",
    usual: "/usr/bin/chromium",
    launch: (executablePath) => chromium.launch({ executablePath }),
  },
  {
    name: "Firefox",
    variable: "BAREME_FIREFOX",
    usual: "/usr/bin/firefox-esr",
    // This channel drives a stock Firefox, over WebDriver BiDi. The variable lets `services.settings.server` apply.
    // playwright-core stays at 1.64: later ones send `emulation.setMediaFeaturesOverride`, which Firefox 153 lacks.
    launch: (executablePath) =>
      firefox.launch({
        executablePath,
        channel: "moz-firefox",
        firefoxUserPrefs: offline,
        env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
      }),
  },
];

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });
export const texts = (locator) => eventually(() => locator.allTextContents());
export const caseIds = (page) => texts(page.locator("#cases tbody th"));
export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Declares the same tests for each installed browser. `visit` opens a page, with its requests and its complaints. */
export function inBrowsers(declare) {
  for (const { name, variable, usual, launch } of browsers) {
    const path = process.env[variable] ?? usual;
    if (!existsSync(path)) process.stderr.write(`Skipped "${name}": install it, or set ${variable} to its path\n`);
    describe.runIf(existsSync(path))(name, () => {
      let browser: Browser;
      beforeAll(async () => {
        browser = await launch(path);
        return () => browser.close();
      });
      declare(async (url, options = {}) => {
        const context = await browser.newContext({ colorScheme: "light", ...options });
        const page = await context.newPage();
        const [requests, complaints] = [[], []];
        page.on("request", (request) => request.url().startsWith("data:") || requests.push(request.url()));
        page.on("pageerror", (error) => complaints.push(error.message));
        page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
        onTestFinished(() => context.close());
        await page.goto(url);
        // The page shows once it has stored the token, which going elsewhere sooner would lose.
        if (url.includes("?token=")) await page.locator("main").waitFor();
        return { page, requests, complaints };
      });
    });
  }
}
