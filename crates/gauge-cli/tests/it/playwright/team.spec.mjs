// Each test whose title starts with "fails" is meant to. `playwright.rs` reads its message.

import { writeFileSync } from "node:fs";
import { expect as baseExpect, mergeExpects, mergeTests, test as base } from "@playwright/test";
import * as gauge from "webmcp-gauge/playwright";

const test = mergeTests(base.extend({ email: "ada@example.org" }), gauge.test);
const expect = mergeExpects(baseExpect.extend({ toBeOdd: (number) => ({ pass: number % 2 === 1, message: () => "" }) }), gauge.expect);

const TEAM = `<!doctype html><title>Team</title><button role=tab id=tab>Invitations</button><ul id=list></ul><script>
const invited = [];
const send = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) });
tab.onclick = () => {
  document.modelContext.registerTool({
    name: "invite_member",
    description: "Invites a person to the team by email, and says whether the invitation was sent.",
    inputSchema: { type: "object", properties: { email: { type: "string", format: "email", description: "Where to send it." } }, required: ["email"] },
    async execute({ email }) {
      const response = await send("/api/invitations", { email });
      if (!response.ok) throw new Error((await response.json()).error);
      invited.push(email);
      list.append(Object.assign(document.createElement("li"), { textContent: email }));
      return { invited: true };
    },
  });
  document.modelContext.registerTool({
    name: "list_invitations",
    description: "Lists the email addresses of those who have been invited to the team.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true },
    execute: () => ({ invitations: invited }),
  });
};
</script>`;
const CHECK_OF_THE_RESPONSE = "if (!response.ok) throw new Error((await response.json()).error);";

/** No server stands behind the page: every request is answered by a mock. */
async function open(page, { edit = ["", ""], reply = { json: {} } } = {}) {
  await page.route("/team", (route) => route.fulfill({ contentType: "text/html", body: TEAM.replace(...edit) }));
  await page.route("/api/invitations", (route) => route.fulfill(reply));
  await page.goto("/team");
  await page.getByRole("tab", { name: "Invitations" }).click();
}

test("an agent can invite a member", async ({ page, webmcp, email }) => {
  await open(page);
  await expect(webmcp).toHaveTool("invite_member");
  await expect(webmcp).not.toHaveTool("remove_member");
  const call = await webmcp.call("invite_member", { email });
  expect(call).toHaveWorked();
  expect(call.result).toMatchObject({ invited: true });
  expect(call.requests.length).toBeOdd();
  await expect(webmcp).toPassLint();
  expect(await page.evaluate("navigator.userAgent + typeof gc")).toMatch(/function$/);
  expect((await page.webmcp.tools()).length).toBe(2);
});

test("a check proves the tools behind a tab, and leaves the page open", async ({ page, webmcp }) => {
  await open(page);
  const report = await webmcp.check({ failOn: "warning" });
  expect(report).toHaveWorked();
  expect(report.site.tools.map((tool) => tool.status)).toEqual(["proven", "proven"]);
  await expect(page.getByRole("listitem").first()).toBeVisible();
});

test("a paused clock holds no call up", async ({ page, webmcp, email }) => {
  await page.clock.install();
  await open(page);
  await page.clock.pauseAt(Date.now() + 60_000);
  expect(await webmcp.call("invite_member", { email })).toHaveWorked();
  await expect(webmcp).toPassLint();
});

test("a dialog that the test accepts is no wait", async ({ page, webmcp, email }) => {
  await open(page, { edit: ["const response", "if (!confirm('Invite?')) return; const response"] });
  page.on("dialog", (dialog) => dialog.accept());
  expect(await webmcp.call("invite_member", { email })).toHaveWorked();
});

test("fails on a hidden 500", async ({ page, webmcp, email }) => {
  await open(page, { edit: [CHECK_OF_THE_RESPONSE, ""], reply: { status: 500, json: { error: "The mailer is down" } } });
  expect(await webmcp.call("invite_member", { email })).toHaveWorked();
});

test("fails on a crash", async ({ page, webmcp, email }) => {
  await open(page, { edit: ["invited.push(email)", "invited.all.push(email)"] });
  expect(await webmcp.call("invite_member", { email })).toHaveWorked();
});

test("fails with not, when it was not measured", async ({ page, webmcp, email }) => {
  await open(page, { edit: [CHECK_OF_THE_RESPONSE, ""], reply: { status: 422, json: { error: "Taken" } } });
  expect(await webmcp.call("invite_member", { email })).not.toHaveWorked();
});

test("fails on a tool that never comes", async ({ page, webmcp }) => {
  await open(page);
  await expect(webmcp).toHaveTool("invite_members", { timeout: 200 });
});

test("fails lint on a refused registration", async ({ page, webmcp }) => {
  await open(page, { edit: ["list_invitations", "list invitations"] });
  await expect(webmcp).toPassLint();
});

test("fails a check on an experiment", async ({ page, webmcp }) => {
  await open(page, { edit: [CHECK_OF_THE_RESPONSE, ""] });
  expect(await webmcp.check({ failOn: "warning" })).toHaveWorked();
});

test("fails as its worker dies", async ({ page, webmcp }) => {
  await open(page);
  await expect(webmcp).toHaveTool("invite_member");
  const children = process._getActiveHandles().filter((handle) => handle.spawnargs?.[1] === "playwright");
  writeFileSync("orphan", String(children.at(-1).pid));
  process.kill(process.pid, "SIGKILL");
});
