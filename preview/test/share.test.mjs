import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { expectText, openPreview, PAGE, useChromium } from "./page.mjs";

useChromium();

const SECRET = "hunter2";
const POLICY = `
tools:
  log_in:
    secret: [password, card.pin]
    input: { properties: { user: { type: string }, password: { type: string }, card: {} } }
  note: {}
rules: [{ tool: "*", effect: require_approval }]`;
const ARGS = JSON.stringify({ user: "kim", password: SECRET });

/** The JSON in a link, or in a saved page. */
function contentsOf(text) {
  const [, packed] = /(?:#|\{"link":")v1\.([\w-]+)/.exec(text);
  return gunzipSync(Buffer.from(packed, "base64url")).toString();
}

async function openOn(workspace) {
  const shared = { workspace: { policy: POLICY, tool: "log_in", ...workspace } };
  const preview = await openPreview(
    `${PAGE}#v1.${gzipSync(JSON.stringify(shared)).toString("base64url")}`,
  );
  const dialog = preview.page.getByRole("dialog");
  const share = async () => {
    await preview.page.keyboard.press("Escape");
    const contents = contentsOf(await preview.link());
    expect(contents).not.toContain(SECRET);
    return JSON.parse(contents);
  };
  return { ...preview, dialog, share, box: dialog.getByLabel("Include secret fields") };
}

test("a link and a saved page hold secrets only while the box is ticked", async () => {
  const { dialog, box, newest, share, click, field, download } = await openOn({
    args: ARGS,
    tests: `tests: [{ tool: log_in, args: ${ARGS}, expect: require_approval }]`,
    calls: `{"tool": "log_in", "args": ${ARGS}}\n`,
  });
  await click("Play it through");
  await expectText(newest, "Pending approval");
  expect((await share()).session).toBeUndefined();
  await expectText(
    dialog,
    "masked in the call’s arguments, the tests and the calls",
    "approvals played so far are left out",
  );
  expect(contentsOf((await download("Save the page")).text)).not.toContain(SECRET);

  const recipient = await openPreview(await field("Link").inputValue());
  await recipient.tab("Check");
  await expectText(recipient.field("Arguments"), '{"password":"[secret]","user":"kim"}');
  await recipient.tab("Test");
  await expectText(recipient.banner, "1 test passed");

  await box.check();
  await expectText(dialog, "can read every secret field");
  for (const text of [await field("Link").inputValue(), (await download("Save the page")).text]) {
    const { workspace, session } = JSON.parse(contentsOf(text));
    expect([workspace.args, session.snapshot]).toEqual([ARGS, expect.stringContaining(SECRET)]);
  }
  await share();
  expect(await box.isChecked()).toBe(false);
});

test("what holds no secret is shared as it was typed", async () => {
  const workspace = {
    args: '{ "user": "kim" }',
    tests: "# Mine\ntests:\n  - { tool: note, args: { password: open }, expect: allow }\n",
    calls: '{ "tool": "note", "args": { "password": "open" }, "at": 1 }\n',
  };
  const { box, newest, share, click } = await openOn(workspace);
  await click("Play it through");
  await expectText(newest, "Pending approval");
  expect(await share()).toMatchObject({ workspace, session: {} });
  expect(await box.count()).toBe(0);
});

test("a secret is masked however its call is written", async () => {
  const kept = '{"tool": "note", "args": {"id": 1}}';
  const calls = [
    { tool: "log_in", args: { user: 7, PASSWORD: SECRET }, error: `${SECRET} is wrong` },
    { tool: "log_in", arguments: { card: [{ pin: SECRET }] } },
    { tool: "log_in", args_json: ARGS },
    { tool: "Log_ln", args: { card: JSON.stringify({ pin: SECRET }) } },
  ].map((call) => JSON.stringify(call));
  const { share } = await openOn({
    args: `{"id": 9007199254740993, "password": "${SECRET}"}`,
    tests: `---
x-word: &word ${SECRET}
x-case: &case { tool: log_in, expect: deny }
tests:
  - { <<: *case, args: { password: *word } }
  - <<: *case
    args_json: |
      ${ARGS}`,
    calls: [...calls, kept].join("\n"),
  });
  const { workspace } = await share();
  expect(workspace.args).toBe('{"id":9007199254740993,"password":"[secret]"}');
  expect(JSON.parse(workspace.tests).tests).toHaveLength(2);
  expect(workspace.calls.split("\n")).toEqual([
    ...calls.map(() => expect.stringContaining("[secret]")),
    kept,
  ]);
});

test("a secret that only the baseline marks, in an anchor that no test uses, is dropped", async () => {
  const { share } = await openOn({
    policy: "rules: []",
    baseline: POLICY,
    tests: `x-old: &old ${ARGS}\ntests: [{ tool: log_in, expect: deny }]`,
  });
  expect(JSON.parse((await share()).workspace.tests).tests).toHaveLength(1);
});

test("what cannot be read is left out", async () => {
  const kept = '{"tool": "note", "args": {}}';
  const { dialog, share } = await openOn({
    args: ARGS.slice(0, -1),
    tests: `tests: [{ tool: log_in, argz: ${ARGS}, expect: deny }]`,
    calls: [
      `{"tool": "log_in", "args": ${ARGS}`,
      `{"tool": "log_in", "input": ${ARGS}}`,
      `{"tool": "log_in", "args": ${ARGS}, "args": {}}`,
      `{"tool": "log_in", "args": ${ARGS}, "args_json": "{}"}`,
      kept,
    ].join("\n"),
  });
  expect((await share()).workspace).toMatchObject({ args: "", tests: "", calls: kept });
  await expectText(dialog, "secrets: the call’s arguments and the tests", "Lines of the calls");
});

test("under a policy that does not load, no call is shared", async () => {
  const policy = `${POLICY}\nrulez: []`;
  const { dialog, share } = await openOn({
    policy,
    args: ARGS,
    tests: `tests: [{ tool: log_in, args: ${ARGS}, expect: deny }]`,
    calls: `{"tool": "log_in", "args": ${ARGS}}`,
  });
  expect((await share()).workspace).toMatchObject({ policy, args: "", tests: "", calls: "" });
  await expectText(dialog, "The policy does not load");
});

test.for([
  ["is secret no longer", POLICY, "rules: [{ effect: require_approval }]"],
  ["has become secret", "rules: [{ effect: require_approval }]", POLICY],
])("approvals are left out for a field that %s", async ([, before, after]) => {
  const { newest, share, click, paste, tab } = await openOn({ policy: before, args: ARGS });
  await click("Play it through");
  await expectText(newest, "Pending approval");
  await tab("Check");
  await paste("Arguments", "{}");
  await paste("Policy", after);
  expect((await share()).session).toBeUndefined();
});
