/** Waiting for a decision, and following the audit. Both poll, so any process may be the writer. */

import type { Engine } from "./engine.js";
import { misuse } from "./errors.js";
import { expectFields } from "./expect.js";
import type { GatingAuditEntry } from "./generated.js";
import { LONGEST_DELAY_MS } from "./leases.js";
import { toRequest } from "./message.js";
import type { AnswerOf, RequestOf, Signal, WaitOptions } from "./types.js";

const AUDIT_POLL_MS = 100;

export type WaitRequest<Id extends string> = Record<Id, string> & WaitOptions;

/** Asks for progress until there will be no more, or the time is up. */
export async function waitFor<Id extends string>(
  engine: Engine,
  field: Id,
  subject: string | WaitRequest<Id>,
  limit: number | WaitOptions | undefined,
): Promise<AnswerOf<"progress">> {
  const request = {
    ...(limit == null ? {} : toRequest<WaitOptions>("timeout_ms", limit)),
    ...toRequest<WaitRequest<Id>>(field, subject),
  };
  expectFields(request, "a request to wait", [field, "timeout_ms", "signal"]);
  const { [field]: id, timeout_ms = Infinity, signal } = request;
  if (typeof id !== "string") throw misuse(`\`${field}\` must be text`);
  if (typeof timeout_ms !== "number" || !(timeout_ms >= 0)) {
    throw misuse("`timeout_ms` must be a number of milliseconds, not below zero");
  }

  const deadline = performance.now() + timeout_ms;
  for (;;) {
    signal?.throwIfAborted();
    const progress = await engine.ask("progress", { id });
    const leftMs = deadline - performance.now();
    if (progress.retry_after_ms == null || leftMs <= 0) return progress;
    await sleep(Math.min(progress.retry_after_ms, leftMs), signal);
  }
}

export type ChangesRequest = Omit<RequestOf<"audit">, "limit" | "from_start"> &
  Pick<WaitOptions, "signal">;

/** An audit entry. `gap` is set if entries just before it were evicted or pruned unread. */
export type Change = GatingAuditEntry & { gap?: true };

export function followAudit(
  engine: Engine,
  { signal, ...query }: ChangesRequest,
): AsyncGenerator<Change, void> {
  // Asked at once, so that nothing between this call and the first read is missed.
  const start = query.after_audit_id ?? newestAuditId(engine, query);
  Promise.resolve(start).catch(() => {});

  return (async function* () {
    let after_audit_id = await start;
    while (engine.isOpen) {
      signal?.throwIfAborted();
      const page = await engine.ask("audit", { ...query, after_audit_id, from_start: true });
      for (const [index, entry] of page.entries.entries()) {
        yield page.gap && index === 0 ? { ...entry, gap: true as const } : entry;
      }
      after_audit_id = page.next_cursor ?? after_audit_id;
      if (page.entries.length === 0) await sleep(AUDIT_POLL_MS, signal);
    }
  })();
}

/** The newest that the viewer may see, since a hidden entry is no cursor. */
async function newestAuditId(engine: Engine, query: ChangesRequest): Promise<string | undefined> {
  const { next_cursor } = await engine.ask("audit", { ...query, limit: 1 });
  return next_cursor ?? undefined;
}

/** Ends early if the signal aborts. */
function sleep(ms: number, signal: Signal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, Math.min(ms, LONGEST_DELAY_MS));
    signal?.addEventListener("abort", wake);
  });
}
