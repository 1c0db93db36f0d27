import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { launchChromium } from "../../../preview/test/chromium.mjs";
import { project } from "./install.mjs";

export const bin = (name) => join(import.meta.dirname, `node_modules/.bin/${name}`);

/** What `apps/job.js` reports. It ends with the start of the SHA-256 of `{"amount":500}`. */
export const done = (backend) => `${backend}: succeeded, ran 1, 0780491803d7a084`;

export async function output(program, args, cwd = project) {
  return (await promisify(execFile)(program, args, { cwd })).stdout.trim();
}

/** Starts a server, and gives it with the port that `pattern` finds in its output. */
export function start(program, args, pattern, cwd = project) {
  const server = spawn(program, args, { cwd });
  onTestFinished(() => server.kill());
  let printed = "";
  server.stderr.on("data", (text) => {
    printed += text;
  });
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error(`${program} ended:\n${printed}`)));
    server.stdout.on("data", (text) => {
      printed += text;
      const port = pattern.exec(printed)?.[1];
      if (port) resolve({ server, url: `http://127.0.0.1:${port}/` });
    });
  });
}

/** What a page writes into its `<output>`, or the first error that it throws. */
export async function shownAt(url) {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const failed = new Promise((resolve) => page.on("pageerror", resolve));
  await page.goto(url, { timeout: 90_000 });
  return Promise.race([
    page.locator("output:not(:empty)").textContent({ timeout: 90_000 }),
    failed,
  ]);
}
