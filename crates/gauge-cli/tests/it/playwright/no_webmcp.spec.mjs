import { expect, test } from "webmcp-gauge/playwright";

test.use({ launchOptions: { executablePath: process.env.WEBMCP_GAUGE_CHROME, args: ["--remote-debugging-port=0", "--disable-features=WebMCP"] } });

test("fails with no WebMCP", async ({ webmcp }) => {
  await expect(webmcp).not.toHaveTool("invite_member");
});

test("a test that needs no WebMCP is left alone", async ({ page }) => {
  expect(await page.evaluate("1 + 1")).toBe(2);
});
