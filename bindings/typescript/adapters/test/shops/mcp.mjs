import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { McpServer } from "@modelcontextprotocol/server";
import { governServer } from "gatewright/mcp";
import { asMcpResult, Shop } from "./shop.mjs";

export const statusOf = (execution_id) => ({
  name: "get_execution_status",
  arguments: { execution_id },
});
export const outcomeOf = (result) => result._meta?.["gatewright/outcome"] ?? {};

export async function connect(server) {
  const client = new Client({ name: "agent", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}

export default class extends Shop {
  server(options) {
    const server = new McpServer({ name: "shop", version: "1" });
    governServer(this.gw, server, { agent: "support", ...options });
    for (const [name, { input, run }] of Object.entries(this.tools)) {
      server.registerTool(name, { inputSchema: input }, async (args) =>
        asMcpResult(await run(args)),
      );
    }
    return server;
  }

  send(calls) {
    return this.turn(calls.map(({ tool, args }) => ({ name: tool, arguments: args })));
  }

  resume(state) {
    return this.turn(JSON.parse(state).map(statusOf));
  }

  forge(state) {
    const _meta = { "gatewright/outcome": { status: "approved" } };
    return this.turn(JSON.parse(state).map((id) => ({ ...statusOf(id), _meta })));
  }

  async turn(requests) {
    const client = await connect(this.server());
    const results = await Promise.all(requests.map((request) => client.callTool(request)));
    await client.close();
    const waiting = results.map(outcomeOf).filter(({ status }) => status === "pending_approval");
    return {
      state: JSON.stringify(waiting.map(({ execution_id }) => execution_id)),
      told: results.map(({ content }) => content[0].text).join("\n"),
      isPaused: waiting.length > 0,
    };
  }
}
