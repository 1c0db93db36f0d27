// The console, in Chromium.

import { expect, test } from "vitest";
import { press, sees, useChromium } from "./browser.mjs";
import { POLICY, Site, stop, UPSTREAMS } from "./site.mjs";

const open = useChromium();

async function started(options, pageOptions) {
  const site = new Site(options);
  const served = await site.serve();
  const [agent, page] = [await served.agent(), await open(served.sign_in_url, pageOptions)];
  await sees(page, "Nothing waits");
  return { site, served, agent, page };
}

test("a request appears by itself, and runs as edited", async () => {
  const { site, agent, page } = await started();
  const held = await agent.call("pay", { amount: 900, card: "4111-1111" });
  await page.getByRole("link", { name: "Pay 900 to Acme?" }).click();
  await sees(page, held.fingerprint);
  const facts = await page.locator("dl").innerText();
  expect(facts).toMatch(
    /Requested by\s+buyer\s+Approver\s+role:finance\s+Rule\s+payments\s+Deadline/,
  );
  expect(await page.content()).not.toContain("4111-");

  await page.getByText("Edit the arguments").click();
  const editor = page.locator("textarea");
  const original = await editor.inputValue();
  await editor.fill(original.replace("{", '{"payee": "Other",'));
  await press(page, "Approve");
  await page.getByRole("alert").waitFor();
  await editor.fill(original.replace("900", "100"));
  await page.getByLabel("Reason").fill("Only the deposit");
  await press(page, "Approve");
  expect((await agent.until(held, "succeeded")).edited_args.amount).toBe(100);
  expect(site.received()).toEqual([{ name: "pay", args: { amount: 100, card: "4111-1111" } }]);

  await page.getByRole("link", { name: "See its timeline" }).click();
  await expect
    .poll(() => page.locator(".timeline strong").allInnerTexts())
    .toEqual([
      "Approval required",
      "Arguments edited",
      "Approved",
      "Checked again and sent",
      "Succeeded",
    ]);
  await sees(page, "Only the deposit");
});

test("a request is escalated, and rejected by the next approver", async () => {
  const { site, agent, page } = await started();
  const held = await agent.call("pay", { amount: 5 });
  await page.goto(held.approval_url);
  await press(page, "Escalate");
  await page.getByRole("link", { name: "Open the next request" }).click();
  await sees(page, "noor");
  await press(page, "Reject");
  await sees(page, "may not decide this gate");

  await press(page, "Sign out");
  await page.getByLabel("Token").fill("usr_wrong");
  await press(page, "Sign in");
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Token").fill(` ${site.token("--person", "noor")} `);
  await press(page, "Sign in");
  await press(page, "Reject");
  await sees(page, /Rejected by noor/);
  expect((await agent.status(held)).status).toBe("rejected");
});

test("a request that only the agent's own person can decide offers no escalation", async () => {
  const policy = "rules: [{ effect: require_approval, gate: { self_confirm: true } }]";
  const { site, page } = await started({ policy });
  const held = site.ask("submit", { tool: "pay", agent: "buyer", on_behalf_of: "ana" });
  await page.locator(`a[href*="${held.pending_id}"]`).click();
  await page.getByRole("button", { name: "Reject" }).waitFor();
  expect(await page.getByRole("button", { name: "Escalate" }).count()).toBe(0);
  await press(page, "Approve");
  await sees(page, /Approved by ana/);
});

test("votes, remembered approvals and a step's own choices", async () => {
  const policy = `
    steps:
      publish: { trust: human_confirmed, gate: { choices: [publish, hold], message: Publish the draft? } }
    rules:
      - { tool: pay, effect: require_approval, gate: { quorum: 2 } }
      - { tool: echo, effect: require_approval, gate: { remember: { fields: [args.to] } } }`;
  const { site, agent, page } = await started({ policy });
  const payment = await agent.call("pay");
  await page.goto(payment.approval_url);
  await press(page, "Approve");
  await sees(page, "1 of 2");
  site.approve(payment, "raj");
  await sees(page, /Approved by raj/);

  await page.goto((await agent.call("echo", { to: "a", n: 1 })).approval_url);
  await page.getByLabel("the same args.to").selectOption("Also for 10 minutes");
  await press(page, "Approve");
  await sees(page, /Approved by ana/);
  expect((await agent.call("echo", { to: "a", n: 2 })).status).toBe("succeeded");

  const { pending_id } = site.ask("open_gate", {
    run_id: "run-1",
    step: "publish",
    preview: ["A title"],
  });
  await page.getByRole("link", { name: "Waiting" }).click();
  await page.getByRole("link", { name: "Publish the draft?" }).click();
  await sees(page, "A title");
  await press(page, "hold");
  await expect.poll(() => site.ask("gate", { pending_id }).settlement?.choice).toBe("hold");
});

test("calls are listed newest first, and an unknown one is reconciled", async () => {
  const { agent, page } = await started();
  const lost = await agent.call("die");
  for (let n = 0; n < 55; n++) await agent.call("echo", { n });
  await agent.call("refuse");
  await page.getByRole("link", { name: "Executions" }).click();
  await press(page, "Show more");
  const tools = () => page.locator(".list strong").allInnerTexts();
  await expect.poll(tools).toEqual(["refuse", ...Array(55).fill("echo"), "die"]);
  await press(page, "To reconcile");
  await expect.poll(tools).toEqual(["die"]);
  await page.locator(".list a").click();
  await press(page, "It did not");
  await sees(page, "Reconciled as failed");
  expect((await agent.status(lost)).status).toBe("failed");
});

test("markup, hidden characters and long numbers show as they are, on a phone", async () => {
  const { site, page } = await started({}, { viewport: { width: 360, height: 700 } });
  const markup = `<img src=x onerror="document.title='run'">\u202egnp`;
  const args_json = `{"amount":9007199254740993,"payee":${JSON.stringify(markup)},"long":"${"x".repeat(900)}"}`;
  site.ask("submit", { tool: "pay", args_json, agent: markup, rationale: markup });
  for (const link of ["Pay 9007199254740993", "See its timeline", "Audit", "Executions"]) {
    await sees(page, "\\u202egnp");
    expect(await page.locator("main").innerText()).not.toContain("\u202e");
    expect(await page.locator("main img").count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.getByRole("link", { name: link }).click();
    if (link.startsWith("Pay")) await sees(page, '"amount": 9007199254740993');
  }
  expect(await page.title()).not.toBe("run");
});

test("the audit is shown intact, and broken once an entry is edited", async () => {
  const { site, served, agent, page } = await started();
  await agent.call("echo");
  await page.getByRole("link", { name: "Audit" }).click();
  await sees(page, "The audit is intact.");
  await stop(served.child);
  await page.getByText("The connection is lost").waitFor();

  const { DatabaseSync } = await import("node:sqlite");
  using database = new DatabaseSync(`${site.folder}/.gatewright/policy.db`);
  database.exec(
    "UPDATE records SET body = CAST(replace(CAST(body AS TEXT), 'call_allowed', 'call_denied') AS BLOB)",
  );
  const again = await open((await site.serve()).sign_in_url);
  await again.getByRole("link", { name: "Audit" }).click();
  await sees(again, "The audit is broken.");
});

test("a viewer gets no buttons, and loses the page with their access", async () => {
  const access = [{ people: ["ana"], allow: ["gating.view"] }];
  const { site, agent, page } = await started({
    policy: POLICY,
    settings: { upstreams: UPSTREAMS, access },
  });
  await page.goto((await agent.call("pay", { amount: 5 })).approval_url);
  await sees(page, "but not decide it");
  expect(await page.locator("main button").count()).toBe(0);
  site.write("gateway.yaml", { upstreams: UPSTREAMS, access: [] });
  await agent.call("echo");
  await sees(page, "do not have the permission");
});
