// The manual's examples, with this folder's server and a loopback address in place of theirs.

import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { Agent, COMMAND, firstLine, ROOT, SHOP, Site } from "./site.mjs";

const SERVER = join(import.meta.dirname, "node_modules/.bin/mcp-server-filesystem");

function blocks(page, language, site) {
  const text = readFileSync(join(ROOT, "docs", page), "utf8")
    .replaceAll("/home/me", site.folder)
    .replace('"npx", "-y", "@modelcontextprotocol/server-filesystem"', JSON.stringify(SERVER))
    .replace(/npx(\s+args: \[)-y, "[^"]+", /, `${SERVER}$1`);
  return Array.from(
    text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")),
    (it) => it[1],
  );
}

test("the proxy's configuration governs a server", async () => {
  const site = new Site();
  for (const name of ["gate", "project"]) mkdirSync(join(site.folder, name));
  site.write("gate/policy.yaml", blocks("gateway.md", "yaml", site)[0]);
  site.write("project/a.txt", "what the file holds");
  const [{ mcpServers }, , promised] = blocks("gateway.md", "json", site).map(JSON.parse);
  const program = { ...mcpServers.files, command: COMMAND, stderr: "ignore" };
  const agent = await Agent.over(new StdioClientTransport(program));
  const path = join(site.folder, "project/a.txt");
  const text = expect.any(String);
  const read = await agent.call("read_text_file", { path });
  expect(read).toEqual({ ...promised, execution_id: text, fingerprint: text, rest: [] });
  expect((await agent.call("write_file", { path, content: "" })).status).toBe("pending_approval");
});

test("the settings of both pages start a gateway", async () => {
  const secret = Buffer.alloc(32, 1).toString("base64");
  const secrets = { PROXY_SECRET: secret, HOOK_SECRET: secret, SMTP_PASSWORD: "p", ERP_TOKEN: "t" };
  // No rule opens a gate, so nothing is sent to the examples' addresses.
  const policy = "rules: [{ effect: allow }]";
  const site = new Site({ policy, env: { ...secrets, SLACK_WEBHOOK_URL: "http://127.0.0.1:9" } });
  mkdirSync(join(site.folder, "project"));
  const port = await firstLine(site.spawn(SHOP[0], [SHOP[1], "--http", "0"]));
  const upstreams = blocks("gateway.md", "yaml", site)[1].replace(
    "https://erp.example",
    `http://127.0.0.1:${port}`,
  );
  site.write("gateway.yaml", [upstreams, ...blocks("console.md", "yaml", site)].join("\n"));
  expect((await site.serve()).mcp_url).toBe("https://approvals.example/mcp");

  site.write("gateway.yaml", upstreams);
  const { headers } = JSON.parse(blocks("gateway.md", "json", site)[1]).mcpServers.gatewright;
  const { Authorization, ...others } = headers;
  const agent = await (await site.serve()).agent({ headers: others });
  expect(await agent.tools()).toEqual(expect.arrayContaining(["files.write_file", "erp.echo"]));
  await agent.call("erp.echo");
  expect(site.run("executions")[0].on_behalf_of).toBe("lee");
});
