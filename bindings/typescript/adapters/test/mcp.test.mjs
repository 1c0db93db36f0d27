import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { McpServer as OldServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import {
  createMcpHandler,
  inputRequired,
  UrlElicitationRequiredError,
} from "@modelcontextprotocol/server";
import { governServer } from "gatewright/mcp";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { testEveryPromise } from "./every-adapter.mjs";
import { decide, misuse, shopFor, statuses } from "./fixtures.mjs";
import { connect, outcomeOf, statusOf } from "./shops/mcp.mjs";

testEveryPromise("mcp");

const refund = (amount) => ({ name: "refund", arguments: { order: "A", amount } });
const keyed = (request) => ({ ...request, _meta: { "gatewright/idempotency_key": "k" } });

async function open(options, shop) {
  shop ??= await shopFor("mcp");
  const server = shop.server(options);
  const client = await connect(server);
  onTestFinished(() => client.close());
  return { shop, server, client };
}

test("sending an approved call again runs it, and after that asks anew", async () => {
  const { shop, client } = await open();
  expect((await client.callTool(refund(500))).content[0].text).toContain("get_execution_status");
  await decide(shop);
  expect((await client.callTool(refund(500))).content[0].text).toBe('{"refunded":500}');
  expect(outcomeOf(await client.callTool(refund(500))).status).toBe("pending_approval");
  expect(shop.ledger).toEqual(["A 500"]);
});

test("a client's key makes a retry the same call", async () => {
  const { shop, client } = await open();
  await client.callTool(keyed(refund(40)));
  expect((await client.callTool(keyed(refund(40)))).content[0].text).toBe('{"refunded":40}');
  expect(shop.ledger).toEqual(["A 40"]);
});

test("only the agent and the person that made a call can ask about it", async () => {
  const { shop, client } = await open({ on_behalf_of: () => "lee" });
  const { execution_id } = outcomeOf(await client.callTool(refund(500)));
  await decide(shop);
  for (const [who, id] of [
    [{ on_behalf_of: "sam" }, execution_id],
    [{ on_behalf_of: "lee", agent: "other" }, execution_id],
    [{}, execution_id],
    [{ on_behalf_of: "lee" }, "made-up"],
  ]) {
    const { content } = await (await open(who, shop)).client.callTool(statusOf(id));
    expect(content[0].text).toBe("None of your calls has waited for a person under this id.");
  }
  expect(shop.ledger).toEqual([]);
  await client.callTool(statusOf(execution_id));
  expect(shop.ledger).toEqual(["A 500"]);
});

test("a client accepts every answer of a tool with an output schema", async () => {
  const { shop, server, client } = await open();
  const described = {
    inputSchema: z.object({ amount: z.number() }),
    outputSchema: z.object({ sent: z.number() }),
  };
  server.registerTool("typed_refund", described, ({ amount }) => ({
    content: [],
    structuredContent: { sent: amount },
  }));
  await client.listTools();
  const request = { name: "typed_refund", arguments: { amount: 500 } };
  expect((await client.callTool(request)).isError).toBe(true);
  await decide(shop, "approve", { args: { amount: 200 } });
  expect(await client.callTool(request)).toMatchObject({
    structuredContent: { sent: 200 },
    content: [{ text: expect.stringContaining("An approver changed") }],
  });
});

test("a client accepts a result that lacks the fields that were cut", async () => {
  const shop = await shopFor("mcp");
  shop.tools = {};
  const { server, client } = await open({}, shop);
  const structuredContent = { status: "shipped", card: "4242" };
  const outputSchema = z.object({ status: z.string(), card: z.string() });
  server.registerTool("lookup", { outputSchema }, () => ({ content: [], structuredContent }));
  await client.listTools();
  const result = await client.callTool({ name: "lookup" });
  expect(result.structuredContent).toEqual({ status: "shipped" });
  expect(JSON.stringify(result.content)).not.toContain("4242");
});

test("a call outlasts its server over stateless HTTP, where a tool can ask for input", async () => {
  const shop = await shopFor("mcp");
  const handler = createMcpHandler(() => {
    const server = shop.server({ on_behalf_of: ({ http }) => http.authInfo.clientId });
    server.registerTool("send", {}, ({ mcpReq }) => {
      if (mcpReq.inputResponses) return { content: [{ type: "text", text: "sent" }] };
      const sure = inputRequired.elicit({ message: "Sure?", requestedSchema: z.object({}) });
      return inputRequired({ inputRequests: { sure } });
    });
    return server;
  });
  // The handler stands in for `fetch`, so nothing is sent anywhere.
  const authInfo = { token: "", clientId: "lee", scopes: [] };
  const fetch = (...request) => handler.fetch(new Request(...request), { authInfo });
  const client = new Client(
    { name: "agent", version: "1" },
    { versionNegotiation: { mode: "auto" }, capabilities: { elicitation: { form: {} } } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  await client.connect(
    new StreamableHTTPClientTransport(new URL("http://shop.invalid"), { fetch }),
  );
  onTestFinished(() => client.close());

  const { execution_id } = outcomeOf(await client.callTool(refund(500)));
  expect((await shop.gw.pending())[0].on_behalf_of).toBe("lee");
  await decide(shop);
  expect((await client.callTool(statusOf(execution_id))).content[0].text).toBe('{"refunded":500}');
  expect((await client.callTool(keyed({ name: "send" }))).content[0].text).toBe("sent");
  expect(await statuses(shop)).toEqual(["failed", "succeeded", "succeeded"]);
});

test.for([
  ["an error that the tool reports", { content: [], isError: true }, "failed"],
  ["a result that does not fit its schema", { content: [], structuredContent: {} }, "unknown"],
])("%s", async ([, result, status]) => {
  const { shop, server, client } = await open();
  server.registerTool("send", { outputSchema: z.object({ sent: z.number() }) }, () => result);
  expect((await client.callTool({ name: "send" })).isError).toBe(true);
  expect(await statuses(shop)).toEqual([status]);
});

test("a write that the client cancels is not sent again", async () => {
  const { server, client } = await open();
  const user = new AbortController();
  let starts = 0;
  const cancelled = new Promise((resolve) => {
    server.registerTool("send", {}, ({ mcpReq }) => {
      starts++;
      mcpReq.signal.addEventListener("abort", resolve);
      user.abort();
      return new Promise(() => {});
    });
  });
  await expect(client.callTool({ name: "send" }, { signal: user.signal })).rejects.toThrow();
  await cancelled;
  await client.listTools();
  expect([outcomeOf(await client.callTool({ name: "send" })).status, starts]).toEqual([
    "unknown",
    1,
  ]);
});

test("a tool that stops to ask for input can be started again", async () => {
  const { shop, server, client } = await open();
  const signIn = {
    mode: "url",
    url: "https://shop.example",
    elicitationId: "1",
    message: "Sign in",
  };
  let starts = 0;
  server.registerTool("send", {}, () => {
    if (++starts === 1) throw new UrlElicitationRequiredError([signIn]);
    return { content: [{ type: "text", text: "sent" }] };
  });
  const send = () => client.callTool(keyed({ name: "send" }));
  await expect(send()).rejects.toMatchObject({ code: -32042 });
  for (const { content } of [await send(), await send()]) expect(content[0].text).toBe("sent");
  expect([starts, await statuses(shop)]).toEqual([2, ["failed", "succeeded"]]);
});

test("an unknown tool is an error, and a server of version 1 is refused", async () => {
  const { shop, client } = await open();
  expect(await client.callTool({ name: "constructor" })).toMatchObject({ isError: true });
  const old = new OldServer({ name: "old", version: "1" });
  expect(() => governServer(shop.gw, old, { agent: "support" })).toThrow(misuse("2.6 or later"));
});
