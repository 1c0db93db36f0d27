import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { expectText, openPreview, PAGE, useChromium } from "./page.mjs";

useChromium();

test("it opens on a verdict, with its rule, trace, canonical arguments and fingerprint", async () => {
  const { page, banner, region, paste, field, click } = await openPreview();
  const highlighted = page.locator(".cm-line.deciding");
  const canonical = '{"amount":12500,"currency":"EUR","payee":"Acme Ltd"}';
  const digest = createHash("sha256").update(canonical).digest("hex");
  await expectText(banner, "Needs approval", "large-payments");
  await expectText(highlighted, /^ - id: large-payments .* gate: finance$/);
  await expectText(region("Canonical arguments"), canonical, '/amount "12500" 12500', digest);
  await expectText(
    region("Trace"),
    /look-up .*no match/,
    "saw 12500",
    "small-payments not reached",
  );

  await paste("Arguments", '{"payee": "Acme", "currency": "EUR", "amount": 100}');
  await expectText(banner, "Allowed", "small-payments");
  await expectText(highlighted, /^ - { id: small-payments.*}$/);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("1");
  await expectText(banner, "Needs approval");

  await click("Look-alike payee");
  await expectText(banner, "Denied", "policy_denied");
  await expectText(region("Trace"), "blocked-payees unsure");
  await click("Amount given twice");
  await expectText(banner, "invalid_arguments", "amount");
  await field("Agent").fill("stranger");
  await expectText(banner, "unknown_agent");
  const marks = page.getByRole("list", { name: "Checks" }).getByRole("img");
  expect(await marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel))).toEqual([
    "Failed",
    ...Array(4).fill("Not reached"),
  ]);
});

test("the context is read as exactly as the arguments", async () => {
  const { banner, paste } = await openPreview();
  await paste("Policy", "rules: [{ when: { context.id: 9007199254740993 }, effect: allow }]");
  await paste("Context", '{"id": 9007199254740993}');
  await expectText(banner, "Allowed");
  await paste("Context", '{"id": 9007199254740992}');
  await expectText(banner, "Denied");
  await paste("Context", '{"id": 1, "id": 2}');
  await expectText(banner, "The context cannot be read");
});

test("errors and lint show at their places, and a near miss is mended with a click", async () => {
  const { page, banner, problems, paste } = await openPreview();
  await paste("Policy", "rules:\n  - { reason: 😀😀, efect: allow }\n");
  await expectText(banner, "The policy does not load");
  await expectText(problems, "did you mean effect?", "2:19");
  const mistake = page.locator(".cm-lintRange-error", { hasText: /^efect$/ }).first();
  await mistake.hover();
  await page.getByRole("button", { name: /Use effect/ }).click();
  await expectText(banner, "Allowed");

  await paste("Policy", "rules:\n  - { effect: allow }\n  - { id: late, effect: deny }\n");
  await expectText(problems, "1 warning", "unreachable_rule");
  await expectText(page.locator(".cm-lintRange-warning"), "id: late");
  await problems.getByRole("button").click();
  await expectText(page.locator(".cm-lineNumbers .cm-activeLineGutter:visible"), /^3$/);
});

test("completion follows the schema and the policy's own names", async () => {
  const { page, problems, paste, endOfLine, field } = await openPreview();
  const offers = async (...expected) => {
    await page.keyboard.press("Control+Space");
    const labels = () => page.locator(".cm-completionLabel").allInnerTexts();
    await expect.poll(labels).toEqual(expect.arrayContaining(expected));
    const all = await labels();
    await page.keyboard.press("Escape");
    return all;
  };
  await expectText(problems, /version \w{8}/);
  await endOfLine("args.amount: { gt");
  await page.keyboard.press("Enter");
  await offers("args.payee", "any", "not");

  for (const [text, ...expected] of [
    ["", "rules", "gates"],
    ["rules:\n  - ", "effect", "when"],
    ["rules:\n- id: a\n  effect: ", "allow", "deny", "require_approval"],
    ["rules:\n  - when:\n      args.a: 1\n    ", "effect", "gate"],
    ["rules:\n  - { id: a, when: { any: [{ args.a: { gt: 1, ", "lte", "path_under"],
    ["rules:\n  - effect: [\n  - gate: ", "finance"],
    ["tools:\n  shell:\n    kind: ", "read", "write"],
    ['{\n  "gates": {\n    "a": {\n      "', "quorum"],
  ]) {
    await paste("Policy", text || " ");
    if (text === "") await page.keyboard.press("Backspace");
    expect(await offers(...expected), text).not.toContain(text ? "version" : "effect");
  }

  await paste("Policy", "gates:\n  a:\n    ");
  await page.keyboard.type("quor");
  await expectText(page.locator(".cm-completionInfo"), /people/);
  await page.locator(".cm-completionLabel").first().click();
  await expectText(field("Policy"), "a: quorum:");
});

test("every example loads cleanly and passes its tests", async () => {
  const { page, banner, problems, example, tab } = await openPreview();
  await tab("Test");
  for (const title of ["Coding agent", "Purchasing", "Refunds", "Payments"]) {
    const version = await page.getByText(/^version \w{8}$/).innerText();
    await example(title);
    await expect.poll(() => problems.innerText()).not.toContain(version);
    await expectText(banner, /^\d+ tests passed/);
    await expectText(problems, "No problems");
  }
});

test("a narrow screen fits every view, and the theme follows the system until switched", async () => {
  const options = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
  const { page, banner, click, tab, field } = await openPreview(PAGE, options);
  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await background()).toBe("rgb(14, 16, 21)");
  await click("Use the light theme");
  expect(await background()).toBe("rgb(246, 247, 249)");

  await click("Play it through");
  for (const view of ["Play", "Test", "Compare", "Check"]) {
    await tab(view);
    await page.locator("#view .card").first().waitFor();
    const overflows = (all) => all.filter((each) => each.scrollWidth > each.clientWidth).length;
    expect(await page.locator("html, #view").evaluateAll(overflows), view).toBe(0);
  }
  expect(await field("Policy").isVisible()).toBe(false);
  await banner.getByRole("button", { name: "line 15" }).click();
  await expect.poll(() => field("Policy").isVisible()).toBe(true);
});

test("the keyboard alone gets from the top of the page to an approval", async () => {
  const { page, banner, newest } = await openPreview();
  const tabTo = async (text) => {
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    for (let presses = 0; (await focused()) !== text; presses++) {
      expect(presses, `Tab reaches ${text}`).toBeLessThan(60);
      await page.keyboard.press("Tab");
    }
  };
  await expectText(banner, "Needs approval");
  await tabTo("Check");
  await page.keyboard.press("ArrowRight");
  for (const [button, result] of [
    ["Send the call", "Pending approval"],
    ["Approve", "Approved"],
    ["Run the tool", "Succeeded"],
  ]) {
    await tabTo(button);
    await page.keyboard.press("Enter");
    await expectText(newest, result);
  }
});
