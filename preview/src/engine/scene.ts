/** Reads a session into what the page shows of it. */

import type {
  ExecutionEntry,
  GateState,
  Gatewright,
  GatingAuditEntry,
  SubjectKind,
  Verification,
} from "gatewright";

const MOST_EVENTS = 200;
const MOST_REQUESTS = 30;

/** How often a call was resumed, and how often the stand-in tool was really called for it. */
export interface Runs {
  tried: number;
  ran: number;
}

/** One call, action or step. */
export interface Request {
  id: string;
  kind: SubjectKind;
  name: string;
  actor: string;
  tier: string;
  status: string;
  /** Why it did not take its usual course. */
  note: string | null;
  /** Its newest gate. */
  gate: GateState | null;
  execution: ExecutionEntry | null;
  runs: Runs;
}

export interface Scene {
  now_ms: number;
  started_at_ms: number;
  next_due_at_ms: number | null;
  policy_version: string;
  /** Newest first. */
  requests: Request[];
  /** Newest first. */
  events: GatingAuditEntry[];
  audit: Verification;
}

export async function readRequests(
  gw: Gatewright,
  runs: Map<string, Runs>,
): Promise<Pick<Scene, "requests" | "events">> {
  const { entries } = await gw.audit({ limit: MOST_EVENTS });
  const executions = new Map((await gw.executions()).map((each) => [each.execution_id, each]));
  const histories = new Map<string, GatingAuditEntry[]>();
  for (const entry of entries.filter(({ outcome }) => outcome !== "applied")) {
    histories.set(entry.action_id, [...(histories.get(entry.action_id) ?? []), entry]);
  }

  const describe = async (id: string, pending_id?: string | null): Promise<Request> => {
    const history = histories.get(id) ?? [];
    const last = history.at(-1);
    // A gate is forgotten some time after it is settled, and its audit is not.
    const gate = pending_id ? await gw.gate(pending_id).catch(() => null) : null;
    const execution_id = gate?.execution_id ?? last?.execution_id;
    const execution = executions.get(execution_id ?? "") ?? null;
    const isStep = history.some(({ detail }) => detail.run_id);
    return {
      id,
      kind: gate?.subject ?? (execution_id ? "call" : isStep ? "step" : "action"),
      name: gate?.action ?? execution?.tool ?? history[0]?.detail.action ?? "",
      actor: gate?.actor_id ?? last?.actor_id ?? "",
      tier: gate?.risk_tier ?? last?.risk_tier ?? "",
      status: execution?.status ?? gate?.settlement?.outcome ?? last?.outcome ?? "pending_approval",
      note: execution ? execution.message : (gate?.settlement?.code ?? last?.detail.code ?? null),
      gate,
      execution,
      runs: runs.get(execution_id ?? "") ?? { tried: 0, ran: 0 },
    };
  };

  const gateOf = new Map<string, string | null | undefined>();
  for (const [id, history] of [...histories].slice(-MOST_REQUESTS).reverse()) {
    gateOf.set(id, history.findLast((entry) => entry.pending_id)?.pending_id);
  }
  // A gate that is still open is shown however long ago it opened.
  for (const gate of await gw.pending({ limit: MOST_REQUESTS })) {
    gateOf.set(gate.action_id, gate.pending_id);
  }
  const requests = await Promise.all([...gateOf].map(([id, gate]) => describe(id, gate)));
  return { requests, events: entries.toReversed() };
}
