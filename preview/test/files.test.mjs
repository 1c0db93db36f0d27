import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { expectText, openPreview, useChromium } from "./page.mjs";

useChromium();

test("tests run again as the policy or the tests change", async () => {
  const { page, banner, problems, region, tab, paste, endOfLine } = await openPreview();
  await tab("Test");
  await expectText(banner, "5 tests passed");
  await endOfLine("args.amount: { gt");
  for (const key of ["ArrowLeft", "ArrowLeft", "0", "0"]) await page.keyboard.press(key);
  await expectText(banner, "1 of 5 tests failed");
  await expectText(region("Tests"), /^Tests A large payment.*expected the effect require_approval/);
  await expectText(region("Rules that no test reaches"), "large-payments");
  await tab("Tests");
  await expectText(problems, "test_failed");
  await paste("Tests", "tests: [{ tool: a, expekt: allow }]");
  await expectText(banner, "The tests cannot be read");
  await expectText(problems, "did you mean expect?");
});

test("two versions are compared over a list of calls", async () => {
  const { banner, problems, region, tab, click, paste } = await openPreview();
  await tab("Compare");
  await expectText(banner, "2 changes", "Of 4 calls: 1 looser, 1 stricter");
  await expectText(region("Calls that are decided differently"), /240.*Needs approval.*Allowed/);
  await expectText(region("Changes in meaning"), "Added rules › blocked-payees", /gt.*200 1000/);
  await click("Add the call from Check");
  await expectText(banner, "Of 5 calls");
  await paste("Calls", "not JSON");
  await expectText(problems, "unreadable");
  await tab("Baseline");
  await paste("Baseline", "rulez: []");
  await expectText(banner, "The baseline does not load");
  await click("Make this the baseline");
  await expectText(banner, "means the same");
});

test("files open as people save them, and are saved as they were edited", async () => {
  const { page, banner, toast, field, click, choose, download } = await openPreview();
  for (const [name, text, rule] of [
    ["a.yml", "\ufeffrules:\r\n\r\n  - id: from-yaml\r\n    effect: allow\r\n", "from-yaml"],
    ["b.JSON", '{"rules": [{"id": "from-json", "effect": "allow"}]}', "from-json"],
    ["c.toml", '[[rules]]\nid = "from-toml"\neffect = "allow"\n', "from-toml"],
  ]) {
    await choose("Open a file", name, text);
    await expectText(banner, "Allowed", rule);
    await expectText(page.locator(".cm-line.deciding"), rule, "allow");
  }
  await choose("Open a file", "wide.yaml", Buffer.from("\ufeffrules: []", "utf16le"));
  await expectText(toast, "wide.yaml is not UTF-8");

  await field("Policy").press("ControlOrMeta+End");
  await page.keyboard.type("# é");
  await expectText(page.locator(".file-name"), "c.toml (edited)");
  await choose("Open a file", "other.yaml", "rules: []");
  await click("Undo");
  await expectText(banner, "from-toml");
  expect(await download("Save this file")).toMatchObject({
    name: "c.toml",
    text: '[[rules]]\nid = "from-toml"\neffect = "allow"\n# é',
  });
});

test("a link and a saved page each carry everything, a half-played approval included", async () => {
  const author = await openPreview();
  await author.paste("Arguments", '{"payee": "Žluťoučký 🐎", "amount": 7000, "currency": "USD"}');
  await author.endOfLine("version: 1");
  await author.page.keyboard.type(" # mine");
  await author.click("Play it through");
  await author.click("+1 h");
  await expectText(author.newest, "3 h left");
  const link = await author.link();
  const folder = mkdtempSync(join(tmpdir(), "gatewright-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const copy = join(folder, "copy.html");
  await (await author.download("Save the page")).download.saveAs(copy);

  for (const url of [link, pathToFileURL(copy).href]) {
    const { newest, field, answer } = await openPreview(url);
    await expectText(field("Policy"), "# mine");
    await expectText(newest, "Pay 7,000.00 USD to Žluťoučký 🐎?", "3 h left");
    await answer("ana", "Approve");
    await expectText(newest, "Approved");
  }
});
