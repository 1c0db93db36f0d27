import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.mjs";

export const PAGE = new URL("../dist/index.html", import.meta.url).href;

let browser;

/** Call it once in each file of tests. */
export function useChromium() {
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
}

/** A new tab. Its test fails if it throws, logs an error or asks for anything but `isOwn` addresses. */
export async function newPage(isOwn, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => {
    const url = request.url();
    if (!/^(blob|data):/.test(url) && !isOwn(url)) faults.push(`requested ${url}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export async function openPreview(url = PAGE, options = {}) {
  const page = await newPage((requested) => requested === url.split("#")[0], options);
  await page.goto(url);
  return new Preview(page);
}

/** Waits until an element's text has all of these in it. */
export async function expectText(locator, ...pieces) {
  const text = async () => (await locator.allInnerTexts()).join("\n").replace(/\s+/g, " ");
  for (const piece of pieces) await expect.poll(text).toMatch(piece);
}

/** The page as a person works it. Its methods can be taken off it. */
class Preview {
  constructor(page) {
    this.page = page;
    this.banner = page.locator(".banner");
    this.toast = page.locator(".toast");
    this.problems = page.locator(".problems");
    this.timeline = page.getByRole("region", { name: "Timeline" });
    this.requests = page.getByRole("article");
    this.newest = this.requests.first();
  }

  field = (name) =>
    this.page.getByLabel(name, { exact: true }).and(this.page.locator("input, .cm-content"));
  region = (name) => this.page.getByRole("region", { name, exact: true });
  click = (name) => this.page.getByRole("button", { name, exact: true }).first().click();
  tab = (name) => this.page.getByRole("tab", { name: new RegExp(`^${name}( \\d+)?$`) }).click();

  example = async (title) => {
    await this.page.getByLabel("Example").selectOption(title);
    await expectText(this.toast, title);
  };

  paste = async (name, text) => {
    await this.field(name).press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  };

  /** Puts the cursor at the end of the first line of the policy that has this text. */
  endOfLine = async (text) => {
    await this.field("Policy").locator(".cm-line", { hasText: text }).first().click();
    await this.page.keyboard.press("End");
  };

  choose = async (button, name, content) => {
    const choosing = this.page.waitForEvent("filechooser");
    await this.click(button);
    await (await choosing).setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  };

  download = async (button) => {
    const downloading = this.page.waitForEvent("download");
    await this.click(button);
    const download = await downloading;
    return {
      name: download.suggestedFilename(),
      text: readFileSync(await download.path(), "utf8"),
      download,
    };
  };

  answer = async (person, choice) => {
    await this.field("Answer as").first().fill(person);
    await this.newest.getByRole("button", { name: choice, exact: true }).click();
  };

  link = async () => {
    await this.click("Share");
    await this.field("Link").waitFor();
    return this.field("Link").inputValue();
  };
}
