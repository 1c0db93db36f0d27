// What an agent sees, and what reaches the upstream.

import { describe, expect, test } from "vitest";
import { COMMAND, firstLine, POLICY, SHOP, Site, stop, UPSTREAMS } from "./site.mjs";

const WAYS = {
  proxy: (site, options) => site.proxy({ options }),
  serve: async (site, options) => (await site.serve()).agent({ options }),
};

describe.each(Object.entries(WAYS))("%s", (_, connect) => {
  test("offers the tools that could run, and nothing else of the upstream's", async () => {
    const site = new Site();
    site.write("tools.json", { refuse: { inputSchema: { type: "object", required: 7 } } });
    const agent = await connect(site);
    const tools = await agent.tools();
    expect(tools).toEqual(expect.arrayContaining(["echo", "pay", "get_execution_status"]));
    expect(tools.filter((name) => ["secret_report", "refuse"].includes(name))).toEqual([]);
    for (const name of ["secret_report", "refuse", "no_such_tool", "ECHO"]) {
      const answer = await agent.call(name);
      expect(answer).toMatchObject({ status: "denied", code: "unknown_tool" });
      expect((await agent.status(answer)).execution_id).toBe(answer.execution_id);
    }
    expect(Object.keys(agent.client.getServerCapabilities())).toEqual(["tools"]);
    await expect(agent.client.readResource({ uri: "shop://ledger" })).rejects.toThrow();
    expect(site.received()).toEqual([]);
  });

  test("passes on results, images and errors", async () => {
    const agent = await connect(new Site());
    const image = { type: "image", data: "AAEC", mimeType: "image/png" };
    expect(await agent.call("echo", { a: [1] })).toMatchObject({ result: { a: [1] }, rest: [] });
    expect(await agent.call("picture")).toMatchObject({ result: "A dot", rest: [image] });
    expect(await agent.call("refuse")).toMatchObject({ status: "failed", message: "out of stock" });
    expect(await agent.call("misunderstand")).toMatchObject({ status: "failed", code: "-32602" });
    const filtered = await agent.call("customer");
    expect([filtered.result, filtered.rest]).toEqual([{ name: "Acme" }, []]);
  });

  test("runs an approved call by itself, and keeps its images", async () => {
    const site = new Site();
    const agent = await connect(site);
    const [held, refused] = [
      await agent.call("picture", { hold: 1 }),
      await agent.call("pay", { amount: 1 }),
    ];
    site.run("reject", refused.pending_id, "--as", "ana");
    site.approve(held);
    await expect.poll(() => site.received()).toHaveLength(1);
    expect((await agent.until(held, "succeeded")).rest).toMatchObject([{ type: "image" }]);
    expect((await agent.status(refused)).status).toBe("rejected");
    expect(site.received()).toEqual([{ name: "picture", args: { hold: 1 } }]);
  });

  test("checks arguments against the upstream's schema, and sends the checked ones", async () => {
    const site = new Site();
    const inputSchema = { type: "object", properties: { n: { type: "number" } } };
    site.write("tools.json", { echo: { inputSchema } });
    const agent = await connect(site);
    expect((await agent.call("echo", { n: "٥" })).result).toEqual({ n: 5 });
    expect((await agent.call("echo", { m: 1 })).input_errors).toHaveLength(1);
    expect((await agent.call("pay", { half: "\ud83d" })).code).toBe("invalid_arguments");
  });

  test("a write whose upstream dies is unknown, and is never sent again", async () => {
    const site = new Site();
    const agent = await connect(site);
    const lost = await agent.call("die");
    expect(lost.status).toBe("unknown");
    expect(await agent.call("die")).toEqual(lost);
    expect((await agent.call("die_reading")).status).toBe("failed");
    expect((await agent.call("echo")).status).toBe("succeeded");
    expect(site.received().map(({ name }) => name)).toEqual(["die", "die_reading", "echo"]);
  });

  test.each(["legacy", "auto"])("a changed tool cancels its calls (%s protocol)", async (mode) => {
    const site = new Site();
    let changes = 0;
    const listChanged = { tools: { autoRefresh: false, onChanged: () => changes++ } };
    const agent = await connect(site, { versionNegotiation: { mode }, listChanged });
    const hold = (name) => agent.call(name, { hold: 1 });
    const [changed, gone, quiet] = [
      await hold("echo"),
      await hold("refuse"),
      await hold("picture"),
    ];
    const tools = { echo: { description: "Now it does more" }, refuse: null };
    site.write("tools.json", tools);
    await agent.call("customer", { announce: true });
    for (const call of [changed, gone]) {
      expect((await agent.until(call, "rejected")).code).toBe("tool_version_changed");
    }
    // With no session, the older protocol has no way to be told over HTTP.
    if (agent.pid || mode === "auto") await expect.poll(() => changes).toBeGreaterThan(0);

    site.write("tools.json", { ...tools, picture: { description: "Changed without a word" } });
    site.approve(quiet);
    await agent.until(quiet, "rejected");
    expect(site.received().map(({ name }) => name)).toEqual(["customer"]);
  });

  test("a call with an idempotency key is sent once", async () => {
    const site = new Site();
    const agent = await connect(site);
    const call = (key) => agent.call("echo", {}, { "gatewright/idempotency_key": key });
    expect(await call("a")).toEqual(await call("a"));
    await call("b");
    expect(site.received()).toHaveLength(2);
  });
});

test("arguments are judged as the text that was sent", async () => {
  const site = new Site();
  // It answers each call with the line that it got, so that no number is parsed on the way.
  site.write(
    "mirror.mjs",
    `for await (const line of (await import("node:readline")).createInterface(process.stdin)) {
      const { id, method } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "", version: "" } },
        "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object", additionalProperties: true } }] },
        "tools/call": { content: [{ type: "text", text: line }] },
      }[method];
      if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    }`,
  );
  site.write("gateway.yaml", { upstreams: { m: { command: "node", args: ["mirror.mjs"] } } });
  const [token, served] = [site.token("--agent", "a"), await site.serve()];
  const call = async (args) => {
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"m.echo","arguments":${args}}}`;
    return (await served.json("/mcp", { token, body })).result.structuredContent;
  };
  expect((await call('{"n":9007199254740993}')).result).toContain('{"n":9007199254740993}');
  expect((await call("null")).status).toBe("succeeded");
  expect(await call('{"n":1,"n":900}')).toMatchObject({
    status: "denied",
    code: "invalid_arguments",
  });
  expect((await call(`{"n":${"[".repeat(5000)}${"]".repeat(5000)}}`)).status).toBe("denied");
  expect((await call('{"n":18446744073709551617}')).code).toBe("invalid_arguments");
});

test("a proxy refuses a line that is too long, and answers the next", async () => {
  const site = new Site();
  const agent = await site.proxy();
  for (const mebibytes of [18, 40]) {
    const args = { id: 0, text: '"}]\\', padding: "x".repeat(mebibytes << 20) };
    await expect(agent.call("echo", args)).rejects.toThrow("the limit of 17 MiB");
  }
  expect((await agent.call("echo")).status).toBe("succeeded");
  expect(site.received()).toHaveLength(1);
});

test("a proxy refuses a message that is too deep for its library", async () => {
  const agent = await new Site().proxy();
  const nested = (levels) => JSON.parse(`${"[".repeat(levels)}${"]".repeat(levels)}`);
  const call = (levels) => agent.call("echo", {}, { deep: nested(levels) });
  await expect(call(125)).rejects.toThrow("the limit of 127 levels");
  expect((await call(124)).status).toBe("succeeded");
});

test("an upstream gets none of the gateway's secrets, nor another upstream's", async () => {
  const env = {
    GATEWRIGHT_KEY: "ab".repeat(32),
    CHAT: "http://127.0.0.1:9/",
    A_KEY: "a",
    PLAIN: "p",
  };
  const upstreams = {
    a: { ...UPSTREAMS.shop, prefix: "a_", env: { KEY: `key \${A_KEY}` } },
    b: { ...UPSTREAMS.shop, prefix: undefined },
  };
  const site = new Site({ env, settings: { upstreams, notify: { chat: { slack: `\${CHAT}` } } } });
  const served = await site.serve();
  const agent = await served.agent();
  const common = { PATH: process.env.PATH, USER: "ana", PLAIN: "p" };
  expect((await agent.call("a_environment")).result).toEqual({ ...common, KEY: "key a" });
  expect((await agent.call("b.environment")).result).toEqual(common);
  expect((await (await site.proxy()).call("environment")).result.GATEWRIGHT_KEY).toBeUndefined();
  expect(served.child.log).toContain("the shop is open");
});

test.each(["stateless", "reject"])("an upstream over HTTP (older protocol: %s)", async (LEGACY) => {
  const site = new Site({ env: { SHOP_KEY: "k" } });
  const start = (port) => site.spawn(SHOP[0], [SHOP[1], "--http", port], { KEY: "k", LEGACY });
  const shop = start("0");
  const port = await firstLine(shop);
  const upstream = {
    url: `http://127.0.0.1:${port}/`,
    headers: { "X-Key": `\${SHOP_KEY}` },
    prefix: "",
  };
  site.write("gateway.yaml", { upstreams: { shop: upstream } });
  const agent = await (await site.serve()).agent();
  expect((await agent.call("echo", { a: 1 })).result).toEqual({ a: 1 });
  const held = await agent.call("pay", { amount: 5 });
  expect((await agent.call("die")).status).toBe("unknown");
  await stop(shop);
  expect(await agent.call("echo")).toMatchObject({
    status: "failed",
    code: "upstream_unavailable",
  });
  site.approve(held);
  expect((await agent.status(held)).status).toBe("approved");
  expect((await agent.call("pay", { amount: 5 })).status).toBe("approved");
  start(port);
  await agent.until(held, "succeeded");
});

test("a write that takes too long is unknown, and one that outlasts its lease is not", async () => {
  const site = new Site();
  const agent = await site.proxy({ args: ["--timeout", "8"] });
  const [late, long] = await Promise.all([60_000, 2500].map((ms) => agent.call("slow", { ms })));
  expect([late.status, long.status]).toEqual(["unknown", "succeeded"]);
  const { entries } = site.ask("audit", { execution_id: long.execution_id });
  expect(entries.map((entry) => entry.event_type)).not.toContain("claim_lapsed");
});

test("a call beyond the limit is busy, and is not recorded", async () => {
  const site = new Site({ settings: { upstreams: UPSTREAMS, max_concurrent_calls: 1 } });
  const agent = await (await site.serve()).agent();
  agent.call("slow", { ms: 60_000 }).catch(() => {});
  await expect.poll(() => site.received()).toHaveLength(1);
  expect(await agent.call("echo")).toMatchObject({
    status: "denied",
    code: "busy",
    execution_id: null,
  });
  expect(site.run("executions")).toHaveLength(1);
});

test("a call that nobody decides in time is expired, and marked as an error", async () => {
  const policy = "rules: [{ effect: require_approval, gate: { timeout_seconds: 1 } }]";
  const site = new Site({ policy });
  const agent = await site.proxy();
  expect((await agent.until(await agent.call("echo"), "expired")).code).toBe("approval_timeout");
  expect(site.received()).toEqual([]);
});

test("in observe mode every tool of the upstream's is offered and runs", async () => {
  const agent = await new Site({ policy: `mode: observe\n${POLICY}` }).proxy();
  expect(await agent.tools()).toContain("secret_report");
  expect((await agent.call("secret_report")).status).toBe("succeeded");
  expect((await agent.call("no_such_tool")).code).toBe("unknown_tool");
});

test("a proxy whose server does not start says why", async () => {
  const child = new Site().spawn(COMMAND, ["proxy", "--", "./no-such-server"]);
  await expect.poll(() => child.exitCode).toBe(2);
  expect(child.log).toContain("`./no-such-server` cannot be started");
});
