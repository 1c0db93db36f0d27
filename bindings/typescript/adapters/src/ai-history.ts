/** Reads the AI SDK's messages. They say which calls there are, never which may run. */

import type { ModelMessage, ToolCallPart } from "ai";

type Part = Exclude<ModelMessage["content"], string>[number];

function partsOf(message: ModelMessage | undefined): Part[] {
  return Array.isArray(message?.content) ? message.content : [];
}

/** How often a call's id has been answered before. */
export function earlierUses(messages: ModelMessage[], callId: string): number {
  let count = 0;
  for (const message of messages) {
    for (const part of partsOf(message)) {
      if (part.type === "tool-result" && part.toolCallId === callId) count++;
    }
  }
  return count;
}

/** The approval requests of the model's last turn whose calls have no result yet. */
export function approvalRequests(
  messages: ModelMessage[],
): { approvalId: string; call: ToolCallPart }[] {
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === "assistant"));
  const parts = turn.flatMap(partsOf);
  const open = new Map<string, ToolCallPart>();
  for (const part of parts) {
    if (part.type === "tool-call") open.set(part.toolCallId, part);
    if (part.type === "tool-result") open.delete(part.toolCallId);
  }
  return parts.flatMap((part) => {
    const call = part.type === "tool-approval-request" && open.get(part.toolCallId);
    return call ? [{ approvalId: part.approvalId, call }] : [];
  });
}

/** Whether the history ends with an answer to this call's approval request. */
export function isAnswered(messages: ModelMessage[], callId: string): boolean {
  const answered = partsOf(messages.at(-1)).flatMap((part) =>
    part.type === "tool-approval-response" ? [part.approvalId] : [],
  );
  if (answered.length === 0) return false;
  return approvalRequests(messages).some(
    ({ approvalId, call }) => call.toolCallId === callId && answered.includes(approvalId),
  );
}
