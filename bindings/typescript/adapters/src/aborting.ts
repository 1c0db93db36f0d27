import { ToolError } from "gatewright";

/** A framework that gives up on a tool lets the model send it again, so the call must end too. */
export async function untilAborted<T>(start: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  if (signal === undefined) return start();
  if (signal.aborted) throw new ToolError("aborted", "it was abandoned before it started");
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const abort = (): void => reject(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    return await Promise.race([aborted, start()]);
  } finally {
    signal.removeEventListener("abort", abort);
  }
}
