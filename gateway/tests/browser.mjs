import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../preview/test/chromium.mjs";

/** Gives a function that opens an address in a fresh profile. Any script error fails the test. */
export function useChromium() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
  return async (url, options) => {
    const context = await browser.newContext(options);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on(
      "console",
      (line) => line.text().includes("Security Policy") && errors.push(line.text()),
    );
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const sees = (page, text) => page.locator("main").getByText(text).first().waitFor();
