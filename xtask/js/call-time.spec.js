// For `cargo xtask bench --shop`: what a call through the fixture costs, beside Playwright's own.

import { writeFileSync } from "node:fs";
import { env } from "node:process";
import { expect, test as base } from "webmcp-gauge/playwright";

const CALLS = 30;
const PAGE = `<script>
for (const name of ["reader", "other"]) {
  document.modelContext.registerTool({ name, description: name, annotations: { readOnlyHint: name === "reader" }, execute: () => ({ total: 3 }) });
}
</script>`;

const test = base.extend({
  launchOptions: [({ launchOptions }, use) => use({ ...launchOptions, executablePath: env.WEBMCP_GAUGE_CHROME }), { scope: "worker" }],
});

/** @param {() => Promise<unknown>} call */
async function secondsOf(call) {
  const start = performance.now();
  await call();
  return (performance.now() - start) / 1000;
}

test("calls that set nothing off", async ({ page, webmcp }) => {
  await page.route("**/*", (route) => route.fulfill({ contentType: "text/html", body: PAGE }));
  await page.goto("http://localhost/");
  await expect(webmcp).toHaveTool("other");
  /** @type {Record<"playwright" | "reader" | "other", number[]>} */
  const seconds = { playwright: [], reader: [], other: [] };
  for (let round = 0; round < CALLS; round++) {
    seconds.playwright.push(await secondsOf(() => page.webmcp.callTool("reader", {})));
    for (const tool of /** @type {const} */ (["reader", "other"])) {
      seconds[tool].push(await secondsOf(async () => expect(await webmcp.call(tool)).toHaveWorked()));
    }
  }
  writeFileSync("call-time.json", JSON.stringify(seconds));
});
