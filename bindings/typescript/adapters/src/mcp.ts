/** Governs the tools of an MCP server. */

import {
  type CallToolResult,
  fromJsonSchema,
  isInputRequiredResult,
  type JSONRPCRequest,
  type ListToolsResult,
  type McpServer,
  ProtocolErrorCode,
  type Result,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { type Call, type Gatewright, GatewrightError, type Outcome, ToolError } from "gatewright";
import { untilAborted } from "./aborting.js";
import { Governor } from "./governor.js";
import { ASK_FOR_STATUS, NO_SUCH_CALL, STATUS_DESCRIPTION } from "./phrases.js";
import { type AdapterOptions, misuse } from "./requests.js";
import { isRecord, jsonOf, paused, type Ran } from "./results.js";
import { relaxed } from "./schemas.js";
import { words } from "./words.js";

export type Options = AdapterOptions<ServerContext>;

const STATUS_TOOL = "get_execution_status";
const STATUS_INPUT = {
  type: "object",
  properties: { execution_id: { type: "string" } },
  required: ["execution_id"],
} as const;

type Next = (request: JSONRPCRequest, context: ServerContext) => Promise<Result>;

/**
 * Checks every tool call of a server, and adds the tool `get_execution_status`. A call that waits
 * for a person is answered at once. After approval, it runs when the client asks for its status or
 * sends it again.
 */
export function governServer(gw: Gatewright, server: McpServer, options: Options): void {
  const governor = new Governor(gw, options);
  witnessExceptions(server);
  const described = {
    description: STATUS_DESCRIPTION,
    inputSchema: fromJsonSchema(STATUS_INPUT),
    annotations: { idempotentHint: true },
  };
  // The middleware answers for every call that it finds.
  server.registerTool(STATUS_TOOL, described, () => textResult(NO_SUCH_CALL, true));

  server.server.use("tools/call", async (request, context, next) => {
    const { name, arguments: args = {}, _meta } = request.params ?? {};
    // A request's own id will not do: a retry has a new one, and each client counts from 0.
    const callId = _meta?.["gatewright/idempotency_key"] as string | undefined;
    const conversation = context.sessionId;
    const call = governor.call(context, { tool: String(name), args, conversation, callId });

    const waited = name === STATUS_TOOL ? await findWaited(gw, call) : undefined;
    const tool = waited?.tool ?? call.tool;
    if (tool === STATUS_TOOL) return next(request, context);
    const schema = server.toolInputSchemaJson(tool);
    if (schema === undefined) return textResult(`Unknown tool: ${tool}`, true);
    await governor.register(tool, schema);

    const perform = (checked: unknown) => {
      const params = { ...request.params, name: tool, arguments: checked };
      return run(next, { ...request, params }, context);
    };
    const { outcome, own } = await (waited
      ? governor.resume(waited.execution_id, perform)
      : governor.run(call, perform));
    return own ? own() : resultOf(outcome);
  });
  server.server.use("tools/list", listWithOptionalOutputs);
}

/** A client would refuse a result from which the policy's `output` has cut a required field. */
async function listWithOptionalOutputs(
  request: JSONRPCRequest,
  context: ServerContext,
  next: Next,
): Promise<Result> {
  const list = (await next(request, context)) as ListToolsResult;
  const tools = list.tools.map((tool) =>
    tool.outputSchema ? { ...tool, outputSchema: relaxed(tool.outputSchema, () => true) } : tool,
  );
  return { ...list, tools };
}

/** Finds a call only for the agent and the person that made it. */
async function findWaited(
  gw: Gatewright,
  { args, agent, on_behalf_of }: Call,
): Promise<{ execution_id: string; tool: string } | undefined> {
  const { execution_id } = Object(args);
  if (typeof execution_id !== "string") return undefined;
  const found = await gw.status({ execution_id, agent }).catch((error) => {
    if (!(error instanceof GatewrightError && error.code === "unknown_execution_id")) throw error;
  });
  const gate = found?.pending_id ? await gw.gate(found.pending_id) : undefined;
  const isTheirs = gate?.tool && (gate.on_behalf_of ?? null) === on_behalf_of;
  return isTheirs ? { execution_id, tool: gate.tool as string } : undefined;
}

const THROWN = Symbol("what the tool threw");
type Witnessed = ServerContext & { [THROWN]?: unknown[] };
type Execute = (tool: unknown, args: unknown, context: Witnessed) => Promise<unknown>;

/** Middleware sees a tool's exception only as text, like an error that the tool meant. */
function witnessExceptions(server: McpServer): void {
  const internals = server as unknown as { executeToolHandler?: Execute };
  const execute = internals.executeToolHandler?.bind(server);
  if (execute === undefined || typeof server.server?.use !== "function") {
    throw misuse("expected an McpServer of @modelcontextprotocol/server 2.6 or later");
  }
  internals.executeToolHandler = async (tool, args, context) => {
    try {
      const result = await execute(tool, args, context);
      // If the result is refused after this, for its shape, the tool has run all the same.
      if (!Object(result).isError) context[THROWN]?.push(new Error("the tool's result is invalid"));
      return result;
    } catch (error) {
      context[THROWN]?.push(error);
      throw error;
    }
  };
}

async function run(
  next: Next,
  request: JSONRPCRequest,
  context: ServerContext,
): Promise<Ran<Result>> {
  const thrown: unknown[] = [];
  const witnessed: Witnessed = { ...context, [THROWN]: thrown };
  let result: Result;
  try {
    result = await untilAborted(() => next(request, witnessed), context.mcpReq.signal);
  } catch (error) {
    if (Object(error).code !== ProtocolErrorCode.UrlElicitationRequired) throw error;
    return paused(() => {
      throw error;
    });
  }
  const own = (): Result => result;
  if (isInputRequiredResult(result)) return paused(own);
  const { isError, content = [], structuredContent } = result as CallToolResult;
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  if (isError) {
    const error = thrown.at(-1);
    if (error instanceof ToolError) throw error;
    return {
      own,
      error: thrown.length > 0 ? error : new ToolError("tool_failed", texts.join("\n")),
    };
  }
  // The result as the tool's author thinks of it, which is what `output` names the fields of.
  const isOneText = content.length === 1 && texts.length === 1;
  return { own, value: jsonOf(structuredContent ?? (isOneText ? texts[0] : content)) };
}

function resultOf(outcome: Outcome): CallToolResult {
  const { status, execution_id, pending_id, code, approval_url, result } = outcome;
  const text = words(outcome) + (status === "pending_approval" ? ` ${ASK_FOR_STATUS}` : "");
  return {
    // A client would hold anything else to the tool's output schema, or take it for success.
    ...textResult(text, status !== "succeeded"),
    ...(isRecord(result) && { structuredContent: result }),
    _meta: { "gatewright/outcome": { status, execution_id, pending_id, code, approval_url } },
  };
}

function textResult(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], isError };
}
