import type { Options, SDKMessage, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";

const NUDGE: SDKUserMessage = {
  type: "user",
  message: { role: "user", content: "Continue." },
  parent_tool_use_id: null,
};

/**
 * Runs the deferred call of the session that `options.resume` names, and lets the agent go on.
 *
 * The SDK tries the call before it has the tools of `createSdkMcpServer`, and tries again only for
 * a prompt. One given to `query` races the end of that first try, which closes the hooks' channel,
 * so that a call can be claimed and never run. This one is sent after it.
 */
export async function* resumeDeferred(
  options: Options & { resume: string },
): AsyncGenerator<SDKMessage> {
  // The SDK has no CommonJS build.
  const { query } = await import("@anthropic-ai/claude-agent-sdk");
  const { promise: needsNudge, resolve: settle } = Promise.withResolvers<boolean>();
  async function* prompts(): AsyncGenerator<SDKUserMessage> {
    if (await needsNudge) yield NUDGE;
  }

  const session = query({ prompt: prompts(), options });
  session.initializationResult().then(
    ({ resumes_deferred_tool }) => resumes_deferred_tool || settle(false),
    () => settle(false),
  );
  let isFirstTry = true;
  for await (const message of session) {
    if (isFirstTry && message.type === "result") {
      isFirstTry = false;
      const isTooEarly = message.terminal_reason === "tool_deferred_unavailable";
      settle(isTooEarly);
      if (isTooEarly) continue;
    }
    yield message;
  }
}
