// A scripted stand-in for the Messages API, on loopback.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

function* events(model, calls) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: randomUUID(), type: "message", role: "assistant", content: [] };
  yield { type: "message_start", message: { ...message, model, usage } };
  const blocks = calls.map(({ id, tool, args }) => [
    { type: "tool_use", id, name: tool, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(args) },
  ]);
  const done = [
    { type: "text", text: "" },
    { type: "text_delta", text: "done" },
  ];
  for (const [index, [content_block, delta]] of (calls.length ? blocks : [done]).entries()) {
    yield { type: "content_block_start", index, content_block };
    yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  const stop_reason = calls.length ? "tool_use" : "end_turn";
  yield { type: "message_delta", delta: { stop_reason }, usage };
  yield { type: "message_stop" };
}

/**
 * Gives `use` the environment for an agent whose model makes each of `steps` in turn. It is the
 * agent's proxy too, so a request for any other host ends here and fails the test.
 */
export async function withMessagesApi(home, steps, use) {
  const [left, requests, strays] = [[...steps], [], []];
  const server = createServer(async (request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) {
      if (!request.url.startsWith("/")) strays.push(request.url);
      return response.writeHead(404).end();
    }
    const { model, messages } = await json(request);
    requests.push(messages);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(model, left.shift() ?? [])) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  server.on("connect", (request, socket) => {
    strays.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    CLAUDE_CONFIG_DIR: home,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
  };
  try {
    const result = await use(env, requests);
    if (strays.length > 0) throw new Error(`the agent asked for ${strays.join(", ")}`);
    return result;
  } finally {
    server.close().closeAllConnections();
  }
}
