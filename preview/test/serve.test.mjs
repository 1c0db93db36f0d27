import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { expectText, openPreview, useChromium } from "./page.mjs";

useChromium();

const MAIN = join(import.meta.dirname, "../main.mjs");
const folder = mkdtempSync(join(tmpdir(), "gatewright-"));
const env = { ...process.env, INIT_CWD: folder };
afterAll(() => rmSync(folder, { recursive: true }));

async function serve(policy) {
  writeFileSync(join(folder, "mine.yaml"), policy);
  const server = spawn(process.execPath, [MAIN, "mine.yaml", "--port", "0"], { env });
  onTestFinished(() => server.kill());
  const [printed] = await once(server.stdout, "data");
  return /http:\/\/127\.0\.0\.1:\d+\//.exec(printed)[0];
}

test("the page opens on the file, as it is at each reload", async () => {
  const tricky = "# </script> $& <!--\ntools: { first: {} }\n";
  const { page, banner, field } = await openPreview(
    await serve(`${tricky}rules: [{ effect: allow }]`),
  );
  await expectText(field("Policy"), "# </script> $& <!--");
  await expectText(page.locator(".file-name"), /^mine.yaml$/);
  await expectText(banner, "Allowed");
  expect(await field("Tool").inputValue()).toBe("first");
  writeFileSync(join(folder, "mine.yaml"), `${tricky}rules: []`);
  await page.reload();
  await expectText(banner, "Denied");
});

test("nothing else is served, and nothing to another host's name", async () => {
  const url = await serve("rules: []");
  const status = async (options) => {
    const [response] = await once(request(url, options).end(), "response");
    response.destroy();
    return response.statusCode;
  };
  expect(await status({ headers: { host: "localhost:9000" } })).toBe(200);
  for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"]) {
    expect(await status({ headers: { host } }), host).toBe(403);
  }
  for (const path of ["/mine.yaml", "/../serve.mjs", "/%2e%2e/package.json", "//"]) {
    expect(await status({ path }), path).toBe(404);
  }
  expect(await status({ method: "PUT" })).toBe(405);
  rmSync(join(folder, "mine.yaml"));
  expect(await status({})).toBe(500);
});

test("a mistake on the command line is named", async () => {
  const { port } = new URL(await serve("rules: []"));
  for (const [args, message] of [
    [["missing.yaml"], '"missing.yaml" cannot be read: there is no such file'],
    [["."], "not a regular file"],
    [["a", "b"], "one policy file"],
    [["--prot", "1"], "--prot"],
    [["--port", "http"], "a number"],
    [["--port", port], "cannot be used"],
  ]) {
    const { status, stderr } = spawnSync(process.execPath, [MAIN, ...args], {
      env,
      encoding: "utf8",
    });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
  }
});
