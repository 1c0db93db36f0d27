// The command as npm's entry point runs it. What it does is tested in `cli/tests`.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { root } from "./fixtures.mjs";

const COMMAND = join(root, "bindings/typescript/entry/command.cjs");
const cwd = join(root, "examples/policies/coding-agent");

function start(...args) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

test("arguments, output and the exit code pass through", () => {
  const call = [COMMAND, "check", "shell", '{"command": "make é"}', "--json"];
  const { status, stdout } = spawnSync(process.execPath, call, { cwd });
  expect([status, JSON.parse(stdout).args]).toEqual([3, { command: "make é" }]);
});

test("a slow writer and a slow reader are waited for", async () => {
  const value = JSON.stringify("x".repeat(1 << 21));
  const child = start("fingerprint", "-", "--canonical");
  await setTimeout(300);
  child.stdin.end(value);
  await setTimeout(300);
  expect((await text(child.stdout)).length).toBe(value.length);
});

test.for(["SIGINT", "SIGTERM"])("%s ends a server", async (signal) => {
  const server = start("rpc", "--store", "memory");
  server.stdin.write('{"jsonrpc": "2.0", "id": 1, "method": "pending"}\n');
  const [line] = await once(createInterface(server.stdout), "line");
  expect(JSON.parse(line).result).toEqual([]);
  server.kill(signal);
  expect(await once(server, "exit")).toEqual([null, signal]);
});

test("`preview` is handed to its own script", async () => {
  expect(await text(start("preview", "--help").stdout)).toContain("--port");
});
