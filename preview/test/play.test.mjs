import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { expectText, openPreview, useChromium } from "./page.mjs";

const { Gatewright } = createRequire(import.meta.url)("gatewright/wasm");

useChromium();

test("a call is refused to the wrong people, escalated, approved and run once", async () => {
  const { newest, timeline, click, answer } = await openPreview();
  await click("Play it through");
  await expectText(newest, "Pay 12,500.00 EUR to Acme Ltd?", "role:finance", "4 h left");
  await answer("lee", "Approve");
  await expectText(newest, "self_approval_forbidden");
  await answer("noor", "Approve");
  await expectText(newest, "approver_mismatch");
  await answer("ana", "Escalate");
  await expectText(newest, "Waiting for role:cfo");
  await answer("noor", "Approve");
  await click("Run the tool");
  await click("Try to run it");
  await expectText(newest, "Succeeded", "1 run in 2 attempts");
  await expectText(timeline, "Audit intact", /Tool started.*Approved by noor.*Escalated by ana/);
  await timeline.getByRole("button", { name: /Approved/ }).click();
  await expectText(timeline, '"approver_binding": "held"', /"hash": "\w{64}"/);
});

test("a rejection, an expiry after reminders, and a lost outcome", async () => {
  const { page, newest, requests, timeline, click, answer, field } = await openPreview();
  await click("Play it through");
  await click("Send the call");
  await expectText(page.locator(".new-request"), "the same call as before");
  await field("In groups").fill("controllers");
  await field("Reason").fill("No invoice");
  await answer("kim", "Reject");
  await click("Try to run it");
  await expectText(newest, "Rejected", "No invoice", "0 runs in 1 attempt");

  await click("Send the call");
  await click("Next event");
  await expectText(newest, "3 h left");
  await click("+1 d");
  await expectText(newest, "Expired");
  await expectText(timeline, /Gate expired.*Reminder 3.*Reminder 2.*Reminder 1/);
  const times = await timeline.locator("time").allInnerTexts();
  expect(new Set(times.slice(0, 5)).size).toBe(5);

  await click("Send the call");
  await expect.poll(() => requests.count()).toBe(3);
  await answer("raj", "Approve");
  await click("Run it, and time out");
  await expectText(newest, "Unknown");
  await click("Try to run it");
  await expectText(newest, "Unknown", "1 run in 2 attempts");
  await click("It happened");
  await expectText(newest, "Succeeded");
});

test("a quorum counts people, and an edited policy cancels what waits", async () => {
  const { newest, click, answer, example, paste } = await openPreview();
  await example("Purchasing");
  await expectText(newest.page().locator(".banner"), "very-large-orders");
  await click("Play it through");
  await answer("ana", "Approve");
  await expectText(newest, "1 of 2 so far");
  await paste("Policy", "rules: [{ effect: allow }]");
  await click("Install it now");
  await expectText(newest, "Rejected", /policy/);
  await click("Send the call");
  await expectText(newest, "Succeeded");
});

test("risk tiers", async () => {
  const { page, newest, click, answer, tab, field } = await openPreview();
  await tab("Play");
  await tab("Risk tier");
  await click("Evaluate the action");
  await expectText(newest, "tier r3", "1 min left");
  await answer("ana", "Approve");
  await expectText(newest, "Allowed");
  await click("Evaluate the action");
  await click("+1 min");
  await expectText(newest, "Safe draft", "Approval timeout");
  await field("Action").fill("reminder.send");
  await click("Evaluate the action");
  await expectText(newest, "reminder.send", "Allowed with audit");
  await page.getByRole("checkbox").check();
  await click("Evaluate the action");
  await expectText(newest, "Safe draft", "Memory conflict");
});

test("step gates", async () => {
  const { page, newest, click, answer, tab, field } = await openPreview();
  await tab("Play");
  await tab("Workflow step");
  await click("Reach the step");
  await expectText(newest, "Close the books for March?");
  await answer("raj", "Close");
  await expectText(newest, "raj answered “close”");
  await field("Run").fill("run-2");
  await click("Reach the step");
  await click("+1 d");
  await expectText(newest, "Time ran out, so the answer is “postpone”");
  await field("Step").fill("close_book");
  await click("Reach the step");
  await expectText(page.getByRole("alert"), "did you mean close_books?");
});

test("a snapshot goes to a host and comes back, and a damaged one changes nothing", async () => {
  const { newest, requests, toast, field, click, answer, choose, download, example, tab } =
    await openPreview();
  await click("Play it through");
  await expectText(newest, "Pending approval");
  const gw = await Gatewright.open({ snapshot: (await download("Export a snapshot")).text });
  const [{ pending_id }] = await gw.pending();
  await gw.decide({ pending_id, approver_id: "ana", decision: "escalate" });
  const snapshot = await gw.gatingStateSnapshot();

  await example("Blank");
  await tab("Play");
  await choose("Import a snapshot", "host.json", `\ufeff${snapshot}\r\n`);
  await expectText(newest, "Waiting for role:cfo");
  await expectText(field("Policy"), "large-payments");
  await choose("Import a snapshot", "edited.json", snapshot.replaceAll("12500", "99999"));
  await expectText(toast, "edited.json was not imported", "damaged");
  await answer("noor", "Approve");
  await expectText(newest, "Approved");

  await click("Start over");
  await expect.poll(() => requests.count()).toBe(0);
  await click("Undo");
  await expectText(newest, "Approved");
});
