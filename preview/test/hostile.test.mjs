import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { expectText, openPreview, PAGE, useChromium } from "./page.mjs";

useChromium();

const MARKUP = "<img src=x onerror=alert(1)></script><b>";
const HOSTILE = `${MARKUP}\u202e\u001b[2J`;

const linkTo = (shared) => `${PAGE}#v1.${gzipSync(JSON.stringify(shared)).toString("base64url")}`;

/** A workspace with `text` in every place that takes it, and `name` wherever a name goes. */
function everywhere(name, text) {
  const gate = { message: `${name} {{ args.note }}`, approvers: ["ana", name] };
  const rule = { id: name, when: { "args.note": { ne: `no ${text}` } }, reason: name };
  const policy = (effect) => ({
    tools: { [name]: { normalize: true } },
    rules: [
      { ...rule, effect, ...(effect !== "deny" && { gate }) },
      { id: `unreached ${name}`, tool: name, effect: "deny" },
    ],
    gates: { [name]: {} },
  });
  const call = { tool: name, agent: `agent ${name}`, args: { note: ` ${text}`, [name]: 1 } };
  return {
    ...call,
    args: JSON.stringify(call.args),
    policy: JSON.stringify(policy("require_approval"), null, 1),
    policy_name: `${name}.yaml`,
    baseline: JSON.stringify(policy("deny")),
    tests: JSON.stringify({ tests: [{ ...call, name: text, expect: { rule: `other ${name}` } }] }),
    calls: JSON.stringify(call),
  };
}

/** Goes through every view, and calls `inspect` at each. */
async function tour({ banner, newest, timeline, problems, tab, click, answer, field }, inspect) {
  await expectText(banner, "Needs approval");
  await expectText(problems, "unused_gate");
  await inspect();
  await click("Play it through");
  await expectText(newest, "Pending approval");
  await inspect();
  await field("Reason").fill(HOSTILE);
  await answer("ana", "Reject");
  await timeline.getByRole("button", { name: /Rejected/ }).click();
  await inspect();
  for (const [view, file, headline] of [
    ["Test", "Tests", "1 of 1 test failed"],
    ["Compare", "Calls", "1 looser"],
  ]) {
    await tab(view);
    await tab(file);
    await expectText(banner, headline);
    await inspect();
  }
}

test("markup and direction characters show as text in every view", async () => {
  const preview = await openPreview(linkTo({ workspace: everywhere(`${MARKUP}\u202e`, HOSTILE) }));
  const { page } = preview;
  await tour(preview, async () => {
    const shown = await page.locator("#view").innerText();
    expect(shown).toContain(`${MARKUP}\\u202e`);
    const all = await page.locator("body").textContent();
    expect([...all].filter((character) => "\u202e\u001b".includes(character))).toEqual([]);
    expect(await page.locator("main :is(img:not(.cm-widgetBuffer), b, script)").count()).toBe(0);
  });
});

test("a megabyte of text is cut short in every view, and the page goes on answering", async () => {
  const megabyte = "long text ".repeat(101_000);
  const preview = await openPreview(linkTo({ workspace: everywhere("big", megabyte) }));
  const { page, banner, tab, field, region } = preview;
  // What freezes a page is laying text out. How long a keystroke takes is measured in bench/.
  await tour(preview, async () => {
    expect((await page.locator("body").innerText()).length).toBeLessThan(100_000);
  });
  await tab("Check");
  await expectText(region("Canonical arguments"), /and 1,0\d\d,\d{3} more characters/);
  await field("Arguments").press("x");
  await expectText(banner, "invalid_arguments");
});

test("a damaged link gives a message, and leaves what is open alone", async () => {
  const whole = linkTo({
    workspace: { policy: "rules: [{ id: linked, effect: allow }]", tool: "a" },
  });
  const { page, banner, toast, click } = await openPreview(whole.slice(0, -9));
  await expectText(toast, "This link is damaged");
  await expectText(banner, "large-payments");

  const middle = whole.length - 30;
  const session = { snapshot: "{}", now_ms: 1, started_at_ms: 1, runs: [] };
  for (const [link, message] of [
    [`${PAGE}#hello`, "damaged"],
    [`${PAGE}#v1.%%%`, "damaged"],
    [
      whole.slice(0, middle) + (whole[middle] === "A" ? "B" : "A") + whole.slice(middle + 1),
      "damaged",
    ],
    [linkTo(null), "damaged"],
    [linkTo({ workspace: { policy: { length: 1 } } }), "damaged"],
    [linkTo({ workspace: {}, session: { ...session, now_ms: -1 } }), "damaged"],
    [linkTo({ workspace: {}, session }), "cannot be restored"],
    [linkTo({ workspace: { policy: " ".repeat(129 << 20) } }), "limit of 128 MiB"],
  ]) {
    await click("Dismiss");
    await page.goto(link);
    await expectText(toast, message);
    await expectText(banner, "large-payments");
  }
  await page.goto(whole);
  await expectText(banner, "linked");
});
