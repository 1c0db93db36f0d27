// Times a call through the gateway beside a direct connection to the same server, and then keeps
// 200 clients calling for a minute. The client and the server do as little as MCP allows, so that
// neither hides the gateway's own time.
//
//   node bench/gateway.mjs [latency] [load]

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { Agent, createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Gatewright } from "gatewright";
import { quantile } from "./check/rounds.mjs";

const COMMAND = join(import.meta.dirname, "../target/release/gatewright");
const SERVER = [process.execPath, import.meta.filename, "--stdio"];
const ROUNDS = 41;
const CALLS_PER_ROUND = 100;
const CLIENTS = 200;
const LOAD_SECONDS = 60;
const GOAL_MS = 0.5;
const HELLO = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

function reply(line) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: () => ({ ...HELLO, serverInfo: HELLO.clientInfo }),
    "tools/list": () => ({
      tools: [{ name: "echo", inputSchema: { type: "object", additionalProperties: true } }],
    }),
    "tools/call": () => ({ content: [], structuredContent: params.arguments }),
  };
  return method in results
    ? `${JSON.stringify({ jsonrpc: "2.0", id, result: results[method]() })}\n`
    : "";
}

let serial = 0;
const message = (method, params) =>
  JSON.stringify({ jsonrpc: "2.0", id: ++serial, method, params });
const order = () => ({ payee: "Acme Ltd", amount: 1250.5, currency: "EUR", invoice: serial++ });

/** Sends a call, and sees that the answer is this call's own. */
async function call(send) {
  const args = order();
  const answer = JSON.parse(await send(message("tools/call", { name: "echo", arguments: args })));
  const { result, invoice } = answer.result.structuredContent;
  assert.equal(result?.invoice ?? invoice, args.invoice);
}

class Bench {
  folder = fs.mkdtempSync(join(tmpdir(), "gatewright-bench-"));
  children = [];

  constructor() {
    const upstreams = { shop: { command: SERVER[0], args: SERVER.slice(1), prefix: "" } };
    fs.writeFileSync(join(this.folder, "policy.yaml"), "rules: [{ tool: echo, effect: allow }]");
    fs.writeFileSync(join(this.folder, "gateway.yaml"), JSON.stringify({ upstreams }));
  }

  start(program, ...args) {
    const log = fs.openSync(join(this.folder, "log"), "a");
    const child = spawn(program, args, { cwd: this.folder, stdio: ["pipe", "pipe", log] });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    this.children.push(child);
    return Object.assign(child, { nextLine: async () => (await lines.next()).value });
  }

  async overStdio(...command) {
    const child = this.start(...command);
    const send = (line) => {
      child.stdin.write(`${line}\n`);
      return child.nextLine();
    };
    await send(message("initialize", HELLO));
    return send;
  }

  async serve(store) {
    const issue = [
      "token",
      "issue",
      "--agent",
      "buyer",
      "--json",
      "--store",
      store,
      "-p",
      "policy.yaml",
    ];
    const { token } = JSON.parse(execFileSync(COMMAND, issue, { cwd: this.folder }));
    const child = this.start(
      COMMAND,
      "serve",
      "--json",
      "--listen",
      "127.0.0.1:0",
      "--store",
      store,
    );
    const { mcp_url } = JSON.parse(await child.nextLine());
    return { pid: child.pid, connect: () => overHttp(mcp_url, token) };
  }

  async [Symbol.asyncDispose]() {
    await Promise.all(this.children.map((child) => child.kill() && once(child, "exit")));
    fs.rmSync(this.folder, { recursive: true });
  }
}

function overHttp(url, token) {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  const options = { method: "POST", headers, agent: new Agent({ keepAlive: true }) };
  return async (body) => text((await once(request(url, options).end(body), "response"))[0]);
}

async function latency(bench) {
  const proxy = (store) =>
    bench.overStdio(COMMAND, "proxy", "-p", "policy.yaml", "--store", store, "--", ...SERVER);
  const ways = {
    stdio: await bench.overStdio(...SERVER),
    http: overHttp(await bench.start(...SERVER.with(-1, "--http")).nextLine()),
    proxyInMemory: await proxy("memory"),
    proxy: await proxy("proxy.db"),
    serve: (await bench.serve("serve.db")).connect(),
  };
  const store = join(bench.folder, "alone.db");
  using gw = await Gatewright.open({ policy: join(bench.folder, "policy.yaml"), store });
  const work = {
    ...Object.fromEntries(Object.entries(ways).map(([name, send]) => [name, () => call(send)])),
    commits: () => gw.run({ tool: "echo", args: order(), agent: "buyer" }, (args) => args),
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const times = {};
    for (const name in work) {
      const start = performance.now();
      for (let count = 0; count < CALLS_PER_ROUND; count++) await work[name]();
      times[name] = (performance.now() - start) / CALLS_PER_ROUND;
    }
    rounds.push(times);
  }
  const ms = (of) => Number(quantile(rounds.map(of), 0.5).toFixed(3));
  const row = (through, direct, commits) => ({
    "direct ms": ms((times) => times[direct]),
    "through ms": ms((times) => times[through]),
    "commits ms": ms((times) => times[commits] ?? 0),
    "added ms": ms((times) => times[through] - times[direct] - (times[commits] ?? 0)),
  });
  const table = {
    "proxy, in memory": row("proxyInMemory", "stdio"),
    "proxy, SQLite": row("proxy", "stdio", "commits"),
    "serve, SQLite": row("serve", "http", "commits"),
  };
  console.table(table);
  if (Object.values(table).some((each) => each["added ms"] >= GOAL_MS)) process.exitCode = 1;
}

async function load(bench) {
  const { pid, connect } = await bench.serve("load.db");
  const end = performance.now() + LOAD_SECONDS * 1000;
  let answered = 0;
  const client = async (send) => {
    for (; performance.now() < end; answered++) await call(send);
  };
  const clients = Promise.all(Array.from({ length: CLIENTS }, () => client(connect())));
  const megabytes = [];
  while (performance.now() < end) {
    await sleep(10_000);
    megabytes.push(Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", pid])) / 1024));
  }
  await clients;
  console.log(
    `${CLIENTS} clients, ${LOAD_SECONDS} s: each of ${answered} calls got its own answer`,
  );
  console.log(`Resident MiB, every 10 s: ${megabytes.join(", ")}`);
}

const parts = process.argv.slice(2);
if (parts[0] === "--stdio") {
  for await (const line of createInterface(process.stdin)) process.stdout.write(reply(line));
} else if (parts[0] === "--http") {
  const server = createServer(async (request, response) =>
    response.end(reply(await text(request))),
  );
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
} else {
  for (const part of [latency, load].filter(
    ({ name }) => parts.length === 0 || parts.includes(name),
  )) {
    await using bench = new Bench();
    await part(bench);
  }
}
