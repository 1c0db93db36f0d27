// The official clients and servers, on both transports, with a person in Chromium.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, test } from "vitest";
import { press, sees, useChromium } from "./browser.mjs";
import { Agent, COMMAND, ROOT, Site } from "./site.mjs";

const open = useChromium();
const venv = (name) => join(ROOT, ".venv/bin", name);
const CONTENT = '  é\u0301 "quoted" \\ \r\n\t😀\u0000 <b>\n\n';

function pythonAgent(site, server) {
  const script = join(import.meta.dirname, "client.py");
  const child = site.spawn(venv("python"), [script, JSON.stringify(server)]);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value } = await lines.next();
    expect(value, child.log).toBeDefined();
    return JSON.parse(value);
  };
  const callTool = ({ name, arguments: args }) => ask({ name, arguments: args });
  return Object.assign(new Agent(), { client: { callTool, listTools: () => ask({}) } });
}

const NEWEST = { versionNegotiation: { mode: "auto" } };
const CLIENTS = {
  "TypeScript 2": (site, { url, token, server, served }) =>
    url ? served.agent({ token, options: NEWEST }) : site.proxy({ ...server, options: NEWEST }),
  "TypeScript 1": (_, { url, headers, program }) => {
    const transport = url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ ...program, command: COMMAND, stderr: "ignore" });
    return Agent.over(transport, undefined, OldClient);
  },
  Python: (site, { url, headers, program }) =>
    pythonAgent(site, url ? { url, headers } : { ...program, command: venv("gatewright") }),
};

const SERVERS = {
  files: (folder) => ({
    command: [join(import.meta.dirname, "node_modules/.bin/mcp-server-filesystem"), folder],
    path: "path",
    read: ["read_text_file", { path: `${folder}/allowed/old.txt` }],
    write: ["write_file", { path: `${folder}/allowed/new.txt`, content: CONTENT }],
    outside: { path: `${folder}/allowed/../policy.yaml` },
    landed: () =>
      expect(fs.readFileSync(`${folder}/allowed/new.txt`)).toEqual(Buffer.from(CONTENT)),
    untouched: () => expect(fs.existsSync(`${folder}/allowed/new.txt`)).toBe(false),
  }),
  git(folder) {
    const repo_path = `${folder}/allowed`;
    const message = CONTENT.replace("\0", "");
    const git = (...args) => execFileSync("git", args, { cwd: repo_path, encoding: "utf8" });
    git("init", "-q", "-b", "main");
    git("config", "user.name", "Test");
    git("config", "user.email", "test@example.com");
    git("commit", "-q", "--allow-empty", "-m", "First");
    git("add", "old.txt");
    return {
      command: [venv("mcp-server-git")],
      path: "repo_path",
      read: ["git_diff_staged", { repo_path }],
      write: ["git_commit", { repo_path, message }],
      outside: { repo_path: `${repo_path}-not` },
      landed() {
        expect(git("rev-list", "--count", "HEAD")).toBe("2\n");
        expect(git("cat-file", "commit", "HEAD").endsWith(`\n\n${message}`)).toBe(true);
      },
      untouched: () => expect(git("rev-list", "--count", "HEAD")).toBe("1\n"),
    };
  },
};

const cases = Object.keys(CLIENTS).flatMap((client) =>
  ["stdio", "HTTP"].flatMap((way) => Object.keys(SERVERS).map((name) => [client, way, name])),
);

test.each(cases)("%s over %s governs the %s server", async (client, way, name) => {
  const site = new Site();
  fs.mkdirSync(join(site.folder, "allowed"));
  site.write("allowed/old.txt", "what was there");
  const { command, path, read, write, outside, landed, untouched } = SERVERS[name](site.folder);
  const [reader, writer] = [read, write].map(([tool]) => `${name}.${tool}`);
  const when = { [`args.${path}`]: { path_under: `${site.folder}/allowed` } };
  site.write("policy.yaml", {
    rules: [
      { tool: reader, when, effect: "allow" },
      { tool: writer, when, effect: "require_approval" },
    ],
  });
  site.write("gateway.yaml", {
    upstreams: { [name]: { command: command[0], args: command.slice(1) } },
  });
  const token = site.token("--agent", "coder");
  const served = await site.serve(way === "HTTP" ? "serve" : "console");
  const args = ["--prefix", `${name}.`];
  const agent = await CLIENTS[client](site, {
    served,
    token,
    url: served.mcp_url,
    headers: { authorization: `Bearer ${token}` },
    server: { args, server: command },
    program: { args: ["proxy", ...args, "--", ...command], cwd: site.folder, env: site.env },
  });

  expect(await agent.tools()).toEqual([...[reader, writer].sort(), "get_execution_status"]);
  const seen = await agent.call(reader, read[1]);
  expect([seen.status, seen.rest]).toEqual(["succeeded", []]);
  expect(JSON.stringify(seen.result)).toContain("what was there");
  expect(await agent.call(reader, outside)).toMatchObject({
    status: "denied",
    code: "policy_denied",
  });

  const held = await agent.call(writer, write[1]);
  expect(held.status).toBe("pending_approval");
  expect(await agent.call(writer, write[1])).toEqual(held);
  const page = await open(served.sign_in_url);
  await page.getByRole("link", { name: writer }).click();
  await sees(page, held.fingerprint);
  untouched();
  await press(page, "Approve");
  await agent.until(held, "succeeded");
  landed();
  const { entries } = site.ask("audit", { execution_id: held.execution_id });
  expect(entries.filter((entry) => entry.event_type === "call_claimed")).toHaveLength(1);
});
