import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { expect, test } from "vitest";
import { project } from "./install.mjs";
import { bin, done, output, shownAt, start } from "./programs.mjs";

test("Bun loads the addon", async () => {
  expect(await output(bin("bun"), ["--no-install", "print.js"])).toBe(done("addon"));
});

test.for([
  ["addon", ["--allow-read", "--allow-ffi"]],
  ["wasm", ["--allow-read"]],
])("Deno uses %s when given %s", async ([backend, permissions]) => {
  const args = ["run", "--no-prompt", "--cached-only", "--no-lock", ...permissions, "print.js"];
  expect(await output(bin("deno"), args)).toBe(done(backend));
});

test("Next.js runs a route handler and a client component", async () => {
  await output(bin("next"), ["build", "next"]);
  const args = ["start", "next", "--hostname", "127.0.0.1", "--port", "0"];
  const { url } = await start(bin("next"), args, /127\.0\.0\.1:(\d+).*Ready/s);
  expect(await (await fetch(`${url}api`)).text()).toBe(done("addon"));
  expect(await shownAt(url)).toBe(done("wasm"));
});

test("in workerd, an approval in a Durable Object outlives a crash and runs once", async () => {
  // Wrangler bundles with these conditions, and uploads each .wasm import as a module.
  await esbuild.build({
    bundle: true,
    entryPoints: { worker: join(project, "durable-object.js") },
    outdir: join(project, "workerd"),
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
  });
  mkdirSync(join(project, "durable"));

  /** Sends requests all at once to a new process, then kills it. */
  async function inNewProcess(...paths) {
    const args = ["serve", "workerd.capnp", "--control-fd", "1"];
    const { server, url } = await start(bin("workerd"), args, /"port":(\d+)/);
    const answers = await Promise.all(paths.map(async (path) => (await fetch(url + path)).json()));
    server.kill("SIGKILL");
    await once(server, "exit");
    return answers;
  }

  const [held] = await inNewProcess("submit");
  expect(held.status).toBe("pending_approval");
  expect(await inNewProcess(`approve/${held.pending_id}`)).toMatchObject([{ outcome: "approved" }]);
  const resume = `resume/${held.execution_id}`;
  const racers = await inNewProcess(...Array(8).fill(resume));
  expect(racers.filter(({ ran }) => ran)).toEqual([{ status: "succeeded", ran: true }]);
  expect(await inNewProcess(resume)).toEqual([{ status: "succeeded", ran: false }]);
});
