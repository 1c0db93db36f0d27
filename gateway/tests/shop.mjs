// An MCP server that misbehaves on request. It appends each call to `calls.jsonl` before it acts.
// With `--http`, it listens on the port that follows, and prints it.

import * as fs from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, ProtocolError, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (text) => ({ type: "text", text });
const structured = (value) => ({
  content: [text(JSON.stringify(value))],
  structuredContent: value,
});

const TOOLS = {
  echo: (args) => structured(args),
  pay: ({ amount }) => structured({ paid: amount, shop: process.env.SHOP ?? null }),
  secret_report: () => structured({}),
  picture: () => ({
    content: [text("A dot"), { type: "image", data: "AAEC", mimeType: "image/png" }],
  }),
  customer: () => ({ content: [text('{"name": "Acme", "card": "4111"}'), text("card 4111")] }),
  environment: () => structured({ ...process.env }),
  refuse: () => ({ content: [text("out of stock")], isError: true }),
  misunderstand: () => {
    throw new ProtocolError(-32602, "no such order");
  },
  slow: ({ ms }) => sleep(ms, structured({ slept: ms })),
  die: () => process.kill(process.pid, "SIGKILL"),
  die_reading: () => process.kill(process.pid, "SIGKILL"),
};

function shop() {
  const capabilities = { tools: { listChanged: true }, resources: {}, prompts: {} };
  const server = new Server({ name: "shop", version: "1" }, { capabilities });
  server.setRequestHandler("tools/list", () => {
    const changes = fs.existsSync("tools.json") ? JSON.parse(fs.readFileSync("tools.json")) : {};
    const inputSchema = { type: "object", additionalProperties: true };
    const kept = Object.keys(TOOLS).filter((name) => changes[name] !== null);
    return { tools: kept.map((name) => ({ name, inputSchema, ...changes[name] })) };
  });
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: args } }) => {
    if (!process.env.QUIET) fs.appendFileSync("calls.jsonl", `${JSON.stringify({ name, args })}\n`);
    if (args.announce) await server.sendToolListChanged();
    return TOOLS[name](args);
  });
  server.setRequestHandler("resources/read", ({ params: { uri } }) => ({
    contents: [{ uri, text: "the ledger" }],
  }));
  return server;
}

if (process.argv[2] === "--http") {
  const handle = toNodeHandler(createMcpHandler(shop, { legacy: process.env.LEGACY }));
  const server = createServer((request, response) => {
    if (request.headers["x-key"] === process.env.KEY) return handle(request, response);
    response.writeHead(401).end();
  }).listen(Number(process.argv[3]), "127.0.0.1", () => console.log(server.address().port));
} else {
  console.error("the shop is open");
  serveStdio(shop);
}
