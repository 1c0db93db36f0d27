// A folder with a policy, and the `gatewright` processes that a test runs in it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";

export const ROOT = join(import.meta.dirname, "../..");
/** The npm package's command, unless `COMMAND` names another. */
export const COMMAND = process.env.COMMAND ?? join(ROOT, "bindings/typescript/entry/command.cjs");
export const SHOP = [process.execPath, join(import.meta.dirname, "shop.mjs")];
export const UPSTREAMS = { shop: { command: SHOP[0], args: SHOP.slice(1), prefix: "" } };

export const POLICY = `
tools:
  customer: { kind: read, output: [name] }
  die_reading: { kind: read }
  pay: { secret: [card] }
  slow: { lease_seconds: 2 }
approvers:
  role:finance: { subjects: [ana], groups: [controllers] }
escalation: { default: noor }
rules:
  - { id: hidden, tool: secret_report, effect: deny }
  - id: held
    when: { args.hold: { exists: true } }
    effect: require_approval
  - id: payments
    tool: pay
    effect: require_approval
    gate:
      approvers: [role:finance]
      message: "Pay {{ args.amount }} to {{ args.payee | default: 'Acme' }}?"
      editable: [args.amount]
  - { id: rest, effect: allow }
`;

export async function firstLine(child, explain = () => "") {
  for await (const line of createInterface(child.stdout)) return line;
  if (child.stderr && !child.stderr.closed) await once(child.stderr, "close");
  throw new Error(`the process printed nothing: ${explain()}`);
}

export async function stop(child, signal = "SIGKILL") {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, "exit");
  }
  return child.exitCode;
}

export class Site {
  env = { PATH: process.env.PATH, USER: "ana" };

  constructor({ policy = POLICY, settings = { upstreams: UPSTREAMS }, env } = {}) {
    this.folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "gatewright-gateway-")));
    onTestFinished(() => fs.rmSync(this.folder, { recursive: true, maxRetries: 5 }));
    Object.assign(this.env, env);
    this.write("policy.yaml", policy);
    this.write("gateway.yaml", settings);
  }

  write(name, contents) {
    const text = typeof contents === "string" ? contents : JSON.stringify(contents, null, 1);
    fs.writeFileSync(join(this.folder, name), text);
  }

  /** The calls that have reached the shop. */
  received() {
    const log = fs.readFileSync(join(this.folder, "calls.jsonl"), { encoding: "utf8", flag: "a+" });
    return log.split("\n").filter(Boolean).map(JSON.parse);
  }

  run(...args) {
    const options = { cwd: this.folder, env: this.env, stdio: "pipe" };
    return JSON.parse(execFileSync(COMMAND, ["--json", ...args], options));
  }

  /** One operation, as an SDK host on the same store would make it. */
  ask(method, params = {}) {
    const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const reply = execFileSync(COMMAND, ["rpc"], { cwd: this.folder, env: this.env, input });
    expect(JSON.parse(reply).error).toBeUndefined();
    return JSON.parse(reply).result;
  }

  token = (...args) => this.run("token", "issue", ...args).token;
  approve = ({ pending_id }, person = "ana") => this.run("approve", pending_id, "--as", person);

  spawn(program, args, env) {
    const child = spawn(program, args, { cwd: this.folder, env: { ...this.env, ...env } });
    child.log = "";
    child.stderr.on("data", (text) => {
      child.log += text;
    });
    onTestFinished(() => stop(child));
    return child;
  }

  async serve(command = "serve", output = ["--json"]) {
    const child = this.spawn(COMMAND, [command, ...output, "--listen", "127.0.0.1:0"]);
    return new Served(this, child, JSON.parse(await firstLine(child, () => child.log)));
  }

  async proxy({ args = [], server = SHOP, env, options } = {}) {
    const transport = new StdioClientTransport({
      command: COMMAND,
      args: ["proxy", "--policy", "policy.yaml", ...args, "--", ...server],
      cwd: this.folder,
      env: { ...this.env, ...env },
      stderr: "ignore",
    });
    return Object.assign(await Agent.over(transport, options), { pid: transport.pid });
  }
}

class Served {
  constructor(site, child, greeting) {
    Object.assign(this, { site, child }, greeting);
  }

  agent({ token = this.site.token("--agent", "buyer"), headers, options } = {}) {
    const requestInit = { headers: { authorization: `Bearer ${token}`, ...headers } };
    return Agent.over(
      new StreamableHTTPClientTransport(new URL(this.mcp_url), { requestInit }),
      options,
    );
  }

  /** A request to one of the console's routes. */
  fetch(path, { token, headers, body, ...options } = {}) {
    return fetch(new URL(path, this.console_url), {
      method: body === undefined ? "GET" : "POST",
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
      ...options,
    });
  }

  json = async (path, options) => (await this.fetch(path, options)).json();
  status = async (path, options) => (await this.fetch(path, options)).status;
}

const IS_ERROR = ["denied", "failed", "unknown", "rejected", "expired"];

/** The one object in a result, once its two forms and its mark are seen to agree. */
export function answerIn({ content: [first, ...rest], structuredContent, isError }) {
  expect(JSON.parse(first.text)).toEqual(structuredContent);
  expect(isError).toBe(IS_ERROR.includes(structuredContent.status));
  return { ...structuredContent, rest };
}

export class Agent {
  static async over(transport, options, Kind = Client) {
    const client = new Kind({ name: "agent", version: "1" }, options);
    onTestFinished(() => client.close());
    await client.connect(transport);
    return Object.assign(new Agent(), { client });
  }

  tools = async () => (await this.client.listTools()).tools.map(({ name }) => name);
  call = async (name, args = {}, _meta = undefined) =>
    answerIn(await this.client.callTool({ name, arguments: args, _meta }));
  status = ({ execution_id }) => this.call("get_execution_status", { execution_id });

  /** The answer, once the call has this status. */
  async until(call, status) {
    await expect.poll(async () => (await this.status(call)).status).toBe(status);
    return this.status(call);
  }
}
