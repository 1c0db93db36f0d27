// Gateways that stop, are killed, or share a store.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { firstLine, ROOT, SHOP, Site, stop } from "./site.mjs";

test("a killed gateway runs what was approved meanwhile, and not what was under way", async () => {
  const site = new Site();
  const first = await site.serve();
  const before = await first.agent();
  const held = await before.call("pay", { amount: 5 });
  before.call("slow", { ms: 5000 }).catch(() => {});
  await expect.poll(() => site.received()).toHaveLength(1);
  await stop(first.child);
  site.approve(held);

  const agent = await (await site.serve()).agent();
  expect((await agent.until(held, "succeeded")).result.paid).toBe(5);
  const cut = site.run("executions").find(({ tool }) => tool === "slow");
  await agent.until(cut, "unknown");
  expect((await agent.call("slow", { ms: 5000 })).execution_id).toBe(cut.execution_id);
  expect(site.received().map(({ name }) => name)).toEqual(["slow", "pay"]);
});

test("at a signal, the call under way is finished and answered", async () => {
  const site = new Site();
  const served = await site.serve();
  const slow = (await served.agent()).call("slow", { ms: 1500 });
  await served.fetch("gating/stream", { token: site.token("--person", "ana") });
  await expect.poll(() => site.received()).toHaveLength(1);
  expect(await stop(served.child, "SIGTERM")).toBe(0);
  expect((await slow).status).toBe("succeeded");
});

test("at a second signal, the write under way is unknown at once", async () => {
  const site = new Site();
  const served = await site.serve();
  const slow = (await served.agent()).call("slow", { ms: 60_000 });
  await expect.poll(() => site.received()).toHaveLength(1);
  served.child.kill("SIGHUP");
  await expect.poll(() => served.child.log).toContain("stopping");
  await stop(served.child, "SIGINT");
  expect((await slow).status).toBe("unknown");
});

test("a write that is sent again while it runs is not sent twice, even after a kill", async () => {
  const site = new Site({ policy: "rules: [{ effect: allow }]" });
  const first = await site.proxy();
  first.call("slow", { ms: 9000 }).catch(() => {});
  await expect.poll(() => site.received()).toHaveLength(1);
  const again = await first.call("slow", { ms: 9000 });
  expect(again.message).toContain("running already");
  process.kill(first.pid, "SIGKILL");
  expect(await (await site.proxy()).call("slow", { ms: 9000 })).toEqual(again);
  expect(site.received()).toHaveLength(1);
});

test("a name does not make two commands one server", async () => {
  const site = new Site();
  const start = (word) =>
    site.proxy({ args: ["--name", "shop"], server: [...SHOP, word], env: { SHOP: word } });
  const [first, other] = [await start("first"), await start("other")];
  const held = await first.call("pay", { amount: 5 });
  process.kill(first.pid, "SIGKILL");
  site.approve(held);
  expect((await other.status(held)).message).toContain("made to another server");
  const again = await site.proxy({ args: ["--name", "shop"], server: [...SHOP, "first"] });
  expect((await again.until(held, "succeeded")).result.shop).toBe(null);
});

test("a call whose client hangs up is still seen through", async () => {
  const site = new Site();
  const agent = await (await site.serve()).agent();
  agent.call("slow", { ms: 1000 }).catch(() => {});
  await expect.poll(() => site.received()).toHaveLength(1);
  await agent.client.close();
  await expect.poll(() => site.run("executions")[0].status).toBe("succeeded");
});

test("an approved call runs only on the server that it was made to", async () => {
  const site = new Site();
  const staging = await site.proxy({ env: { SHOP: "staging", TERM: "xterm" } });
  const live = await site.proxy({ env: { SHOP: "live" } });
  const held = await staging.call("pay", { amount: 5 });
  process.kill(staging.pid, "SIGKILL");
  site.approve(held);
  const own = await live.call("pay", { amount: 5 });
  site.approve(own);
  await live.until(own, "succeeded");
  expect((await live.status(held)).message).toContain(
    "approved, but it was made to another server",
  );

  const again = await site.proxy({ env: { SHOP: "staging", TERM: "dumb" } });
  expect((await again.until(held, "succeeded")).result.shop).toBe("staging");
});

test("two gateways on one Postgres run each approved call once", async ({ skip }) => {
  const postgres = spawn(join(ROOT, "sdk-tests/postgres.sh"), { stdio: ["pipe", "pipe", 2] });
  const ended = once(postgres, "exit");
  onTestFinished(() => postgres.stdin.end() && ended);
  const url = await firstLine(postgres).catch(() => skip("Postgres is not installed"));
  const site = new Site({ env: { GATEWRIGHT_STORE: url, GATEWRIGHT_KEY: "ab".repeat(32) } });
  site.run("policy", "install");
  const [token, ana] = [site.token("--agent", "buyer"), site.token("--person", "ana")];
  const gateways = await Promise.all([site.serve(), site.serve()]);
  const agents = await Promise.all(gateways.map((gateway) => gateway.agent({ token })));

  const amounts = Array.from({ length: 40 }, (_, index) => index);
  const held = await Promise.all(
    amounts.map((amount) => agents[amount % 2].call("pay", { amount })),
  );
  const approvals = held.flatMap(({ pending_id }) =>
    gateways.map((gateway) =>
      gateway.status("gating/decide", { token: ana, body: { pending_id, decision: "approve" } }),
    ),
  );
  expect(new Set(await Promise.all(approvals))).toEqual(new Set([200]));
  for (const call of held) await agents[0].until(call, "succeeded");
  const paid = site.received().map(({ args }) => args.amount);
  expect(paid.sort((a, b) => a - b)).toEqual(amounts);
  expect(site.run("audit", "verify").ok).toBe(true);

  postgres.stdin.write("stop\n");
  await firstLine(postgres);
  const [health, call] = [gateways[0].status("/healthz"), agents[1].call("echo")];
  await expect(call).rejects.toThrow(/store_unavailable/);
  expect(await health).toBe(503);
  expect(site.received()).toHaveLength(amounts.length);
});
