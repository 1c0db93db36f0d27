// Tokens, permissions, and requests that should not be heeded.

import { once } from "node:events";
import * as fs from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { POLICY, Site, UPSTREAMS } from "./site.mjs";

const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const EVERYTHING = ["gating.view", "gating.decide"];
const approval = ({ pending_id }) => ({ pending_id, decision: "approve" });

/** The frames of the event stream, as they come. `null` follows the last. */
async function framesOf(served, token) {
  const { body } = await served.fetch("gating/stream", { token });
  const frames = [];
  const write = (text) => frames.push(...text.split("\n\n").filter((it) => it.includes("event")));
  const sink = new WritableStream({ write, close: () => frames.push(null) });
  body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => {});
  return frames;
}

test("a wrong, revoked, expired or switched-off token is a 401 that records nothing", async () => {
  const site = new Site();
  const issue = (...args) => site.run("token", "issue", ...args);
  const [revoked, off] = [issue("--agent", "a"), issue("--agent", "b")];
  const served = await site.serve();
  const status = (token) => served.status("/mcp", { token, body: LIST });
  expect([await status(revoked.token), await status(off.token)]).toEqual([200, 200]);
  const brief = issue("--agent", "c", "--expires-in", "1s");
  const person = issue("--person", "ana");
  site.run("token", "revoke", revoked.token_id);
  site.ask("set_enabled", { agent: "b", enabled: false });

  const checkpoint = site.ask("checkpoint");
  await expect.poll(() => status(brief.token)).toBe(401);
  for (const token of [undefined, "agt_wrong", revoked.token, off.token, person.token]) {
    expect(await status(token)).toBe(401);
  }
  expect(site.ask("checkpoint")).toEqual(checkpoint);
  expect(site.run("token", "list").map(({ name }) => name)).toEqual(["b", "ana"]);
});

test("a token is stored hashed, and moves with a snapshot", async () => {
  const site = new Site();
  const token = site.token("--agent", "buyer");
  const snapshot = site.ask("gating_state_snapshot");
  const folder = join(site.folder, ".gatewright");
  const stored = fs
    .readdirSync(folder)
    .map((name) => fs.readFileSync(join(folder, name), "latin1"));
  expect([snapshot, ...stored].join()).not.toContain(token.slice(4));
  site.write("state.json", snapshot);
  site.env.GATEWRIGHT_STORE = "other.db";
  site.run("snapshot", "restore", "state.json");
  expect(await (await site.serve()).status("/mcp", { token, body: LIST })).toBe(200);
});

test("an agent acts only for its people, and sees only its own calls", async () => {
  const site = new Site({ policy: `agents: { buyer: { acts_for: lee }, other: {} }\n${POLICY}` });
  const served = await site.serve();
  const token = site.token("--agent", "buyer", "--as", "raj");
  const actingFor = (person) =>
    served.agent({ token, headers: { "X-Gatewright-On-Behalf-Of": person } });
  expect((await (await actingFor("kim")).call("echo")).code).toBe("on_behalf_of_not_allowed");
  const held = await (await actingFor("lee")).call("echo", { hold: 1 });
  const other = await served.agent({ token: site.token("--agent", "other") });
  expect((await other.status(held)).code).toBe("unknown_execution_id");
  for (const party of ["lee", "raj", "buyer"]) {
    const options = { token: site.token("--person", party), body: approval(held) };
    expect((await served.json("gating/decide", options)).error.code).toBe(
      "self_approval_forbidden",
    );
  }
  expect(() => site.token("--agent", "unlisted")).toThrow();
});

test("the console needs a person, and decides as that person alone", async () => {
  const site = new Site();
  const [token, served] = [site.token("--agent", "buyer"), await site.serve()];
  const held = await (await served.agent({ token })).call("pay", { amount: 5 });
  const body = { ...approval(held), approver_id: "ana", groups: ["controllers"] };
  const reads = [
    "pending",
    `gates/${held.pending_id}`,
    "executions",
    `executions/${held.execution_id}`,
  ];
  for (const each of [undefined, token]) {
    for (const path of [...reads, "audit", "verify", "stream"]) {
      expect(await served.status(`gating/${path}`, { token: each })).toBe(401);
    }
    expect(await served.status("gating/decide", { token: each, body })).toBe(401);
    expect(await served.status("gating/reconcile", { token: each, body })).toBe(401);
  }
  const decide = (...args) =>
    served.json("gating/decide", { token: site.token("--person", ...args), body });
  expect((await decide("kim")).error.code).toBe("approver_mismatch");
  expect((await decide("raj", "--group", "controllers")).approver_id).toBe("raj");

  const code = served.sign_in_url.split("/").at(-1);
  const redeem = (code) => served.status("session", { body: { code } });
  expect([await redeem("guess"), await redeem(code), await redeem(code)]).toEqual([401, 200, 401]);
});

test("a viewer cannot decide, and sees only the origins of their grant", async () => {
  const access = [
    { people: ["vic"], allow: ["gating.view"] },
    { groups: ["sales"], allow: EVERYTHING, origins: ["seller"] },
  ];
  const site = new Site({ settings: { upstreams: UPSTREAMS, access } });
  const served = await site.serve();
  const [vic, sam, kim] = [["vic"], ["sam", "--group", "sales"], ["kim"]].map((args) =>
    site.token("--person", ...args),
  );
  const hold = async (name) =>
    (await served.agent({ token: site.token("--agent", name) })).call("echo", { hold: 1 });
  const [sold, bought] = [await hold("seller"), await hold("buyer")];
  const decide = (token, call) => served.status("gating/decide", { token, body: approval(call) });
  const reconcile = (token, { execution_id }) =>
    served.status("gating/reconcile", { token, body: { execution_id, status: "failed" } });

  expect(await served.json("gating/pending", { token: vic })).toHaveLength(2);
  expect([await decide(vic, sold), await reconcile(vic, sold)]).toEqual([403, 403]);
  expect(await served.status("gating/pending", { token: kim })).toBe(403);
  for (const path of ["pending", "executions", "audit"]) {
    const text = await (await served.fetch(`gating/${path}`, { token: sam })).text();
    expect([sold, bought].map((call) => text.includes(call.execution_id))).toEqual([true, false]);
  }
  for (const path of [`gates/${bought.pending_id}`, `executions/${bought.execution_id}`]) {
    expect(await served.status(`gating/${path}`, { token: sam })).toBe(404);
  }
  expect([await decide(sam, bought), await reconcile(sam, bought)]).toEqual([404, 404]);
  expect(await decide(sam, sold)).toBe(200);
});

test("the stream tells of visible changes, with no ids, until access ends", async () => {
  const grant = (people, origins) => ({ people, origins, allow: ["gating.view"] });
  const settings = (...access) => ({ upstreams: UPSTREAMS, access });
  const site = new Site({ settings: settings(grant(["ana", "raj"]), grant(["sam"], ["seller"])) });
  const [ana, raj, sam] = ["ana", "raj", "sam"].map((name) =>
    site.run("token", "issue", "--person", name),
  );
  const token = site.token("--agent", "buyer");
  const served = await site.serve();
  const agent = await served.agent({ token });
  await agent.call("echo");
  const first = await framesOf(served, ana.token);
  const changed = 'event: gating.changed\ndata: {"reason":null}';
  await agent.call("echo");
  await expect.poll(() => first).toContain(changed);
  const [rajs, sams] = [await framesOf(served, raj.token), await framesOf(served, sam.token)];
  await agent.call("echo");
  await expect.poll(() => rajs).toContain(changed);

  // Nothing is recorded after this, so only the periodic check can notice.
  site.write("gateway.yaml", settings(grant(["raj"])));
  await expect.poll(() => sams.at(-1)).toBe(null);
  expect(sams).toEqual([
    'event: gating.resync_required\ndata: {"reason":"initial_sync"}',
    'event: gating.access_revoked\ndata: {"reason":null}',
    null,
  ]);
  site.run("token", "revoke", raj.token_id);
  await expect.poll(() => rajs.at(-1)).toBe(null);
  expect(rajs.at(-2)).toBe(changed);

  for (const halfSaved of ["", "access: [", { upstreams: UPSTREAMS }]) {
    site.write("gateway.yaml", halfSaved);
    expect(await served.status("gating/pending", { token: ana.token })).toBe(403);
  }
});

test("the stream asks for a fresh read once its place in the audit is pruned", async () => {
  const site = new Site();
  const [token, served] = [site.token("--person", "ana"), await site.serve("console")];
  const frames = await framesOf(served, token);
  site.ask("prune_audit", { before_ms: Date.now() + 60_000 });
  await expect
    .poll(() => frames)
    .toContain('event: gating.resync_required\ndata: {"reason":"gap"}');
});

test("a reverse proxy's header counts only with its secret", async () => {
  const secret = "only the proxy knows this";
  const sign_in = { header: "X-User", groups_header: "X-Groups", secret };
  const access = [{ groups: ["controllers"], allow: EVERYTHING }];
  const site = new Site({ settings: { upstreams: UPSTREAMS, sign_in, access } });
  const [token, served] = [site.token("--agent", "buyer"), await site.serve()];
  const body = approval(await (await served.agent({ token })).call("pay", { amount: 5 }));
  const claimed = { "X-User": "raj", "X-Groups": "staff, controllers" };
  const headers = { ...claimed, "X-Gatewright-Proxy-Secret": secret };
  expect(served.sign_in_url).toBe(null);
  expect(await served.status("gating/decide", { headers: claimed, body })).toBe(401);
  expect(await served.status("gating/decide", { headers, token, body })).toBe(401);
  const asForm = { ...headers, "content-type": "text/plain" };
  expect(await served.status("gating/decide", { headers: asForm, body })).toBe(400);
  expect((await served.json("gating/decide", { headers, body })).approver_id).toBe("raj");
});

test("another site, another host name and an oversized body are refused", async () => {
  const site = new Site();
  const [token, ana] = [site.token("--agent", "buyer"), site.token("--person", "ana")];
  const served = await site.serve();
  const body = approval(await (await served.agent({ token })).call("pay", { amount: 5 }));
  for (const origin of ["https://other.test", "http://127.0.0.1:1", "null"]) {
    expect(await served.status("gating/decide", { token: ana, headers: { origin }, body })).toBe(
      403,
    );
    expect(await served.status("/mcp", { token, headers: { origin }, body: LIST })).toBe(403);
  }
  const [rebound] = await once(
    get(served.console_url, { headers: { host: "other.test" } }),
    "response",
  );
  expect(rebound.statusCode).toBe(403);
  expect((await served.fetch("")).headers.get("content-security-policy")).toMatch(
    /^default-src 'none'/,
  );

  const padding = "x".repeat(17 << 20);
  expect(await served.status("/mcp", { token, body: { ...LIST, padding } })).toBe(413);
  expect(await served.status("gating/decide", { token: ana, body: { ...body, padding } })).toBe(
    413,
  );
  expect(site.run("pending")).toHaveLength(1);
  expect(await served.status("/mcp", { token, body: LIST })).toBe(200);
});

test("the log and the metrics count calls, and hold no arguments", async () => {
  const site = new Site();
  const [token, served] = [site.token("--agent", "buyer"), await site.serve()];
  const agent = await served.agent({ token });
  for (const tool of ["echo", "misunderstand", "pay", "needle"])
    await agent.call(tool, { amount: "needle" });
  const metrics = await (await served.fetch("/metrics")).text();
  expect(metrics).toContain('gatewright_calls_total{upstream="shop",status="succeeded"} 1');
  const calls = () =>
    served.child.log
      .split("\n")
      .filter((line) => line.includes('"call"'))
      .map(JSON.parse);
  await expect
    .poll(() => calls().map(({ status }) => status))
    .toEqual(["succeeded", "failed", "pending_approval", "denied"]);
  expect(metrics + served.child.log).not.toMatch(new RegExp(`needle|${token}`));
  expect(await served.json("/healthz")).toEqual({ status: "ok" });
});

test.each([
  ["upstreams:\n  a: { comand: x }", /unknown field `comand`.*\n.*gateway.yaml:2:8/],
  ["access:\nupstreams: {}", /`access` is empty/],
  ["upstreams: { a: { command: x, url: y } }", /`upstreams.a` takes either/],
  [`upstreams: { a: { url: "\${NOT_SET}" } }`, /NOT_SET, which is not set/],
  ["upstreams: { a: { command: x }, a.b: { command: x } }", /overlaps/],
  ["notify: { a: { webhook: 'http://127.0.0.1/', secret: short } }", /`notify.a.secret` must be/],
  ["url: ftp://example.com", /`url` must be/],
  ["{}", /`upstreams` must name a server/],
  ["", /the file must be a map/],
])("the settings %j are refused", async (settings, words) => {
  await expect(new Site({ settings }).serve("serve", [])).rejects.toThrow(words);
});
