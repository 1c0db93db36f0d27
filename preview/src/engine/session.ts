/** A Gatewright in memory, with a clock that moves only when told to and a tool that does nothing. */

import { Gatewright, type OpenOptions, type Outcome, type RequestOf } from "gatewright";
import { type CallDraft, load, readJson, type Source, toCall } from "./inputs";
import { type Runs, readRequests, type Scene } from "./scene";

const MINUTE_MS = 60_000;
/** After this many reminders and deadlines, the clock jumps the rest of the way at once. */
const MOST_STOPS = 200;

export type ActionDraft = Record<
  "action" | "actor_id" | "risk_tier" | "requested_approver" | "conflict",
  string
>;
export type StepDraft = Record<"step" | "run_id" | "values", string>;

/** All that is needed to go on with a session. */
export interface SavedSession {
  snapshot: string;
  now_ms: number;
  started_at_ms: number;
  runs: [string, Runs][];
}

export class Session {
  #gw!: Gatewright;
  #version = "";
  #nowMs = 0;
  #startedAtMs = 0;
  #runs = new Map<string, Runs>();
  #isInConflict = false;

  static async start(source: Source): Promise<Session> {
    const nowMs = Date.now() - (Date.now() % MINUTE_MS);
    return Session.#open({ policy: load(source), store: "memory" }, nowMs, nowMs);
  }

  static async restore(saved: SavedSession): Promise<Session> {
    const { snapshot, now_ms, started_at_ms, runs } = saved;
    const session = await Session.#open({ snapshot }, now_ms, started_at_ms);
    session.#runs = new Map(runs);
    return session;
  }

  /** The clock is set to the snapshot's last event, so the gates that were open then still are. */
  static async fromSnapshot(snapshot: string): Promise<Session> {
    const atEpoch = await Gatewright.open({ snapshot, clock: () => 0 });
    const { entries } = await atEpoch.audit({ limit: 500 });
    atEpoch.close();
    const times = entries.map((entry) => entry.timestamp_ms).filter(Boolean);
    if (times.length === 0) times.push(Date.now());
    return Session.#open({ snapshot }, Math.max(...times), Math.min(...times));
  }

  static async #open(options: OpenOptions, nowMs: number, startedAtMs: number): Promise<Session> {
    const session = new Session();
    session.#nowMs = nowMs;
    session.#startedAtMs = startedAtMs;
    session.#gw = await Gatewright.open({
      ...options,
      clock: () => session.#nowMs,
      conflict_lookup: () => session.#isInConflict,
    });
    session.#version = (await session.policy()).version;
    return session;
  }

  close(): void {
    this.#gw.close();
  }

  async policy(): Promise<Source & { version: string }> {
    const policy = await this.#gw.policy();
    const { text, format, version } = policy;
    policy.close();
    return { text, format, version };
  }

  async install(source: Source): Promise<void> {
    const policy = load(source);
    if (policy.version !== this.#version) {
      this.#version = (await this.#gw.setPolicy(policy, { by: "you" })).version;
    }
  }

  async call(draft: CallDraft): Promise<void> {
    await this.#try((tool) => this.#gw.run({ ...toCall(draft), agent: draft.agent }, tool));
  }

  async resume(id: string, timesOut: boolean): Promise<void> {
    await this.#try((tool) => this.#gw.resume(id, tool), timesOut);
  }

  async #try(start: (tool: () => unknown) => Promise<Outcome>, timesOut = false): Promise<void> {
    let calls = 0;
    const { execution_id, status } = await start(() => {
      calls++;
      if (timesOut) throw new Error("the connection timed out");
      return { ok: true };
    });
    if (status === "pending_approval") return;
    const { tried = 0, ran = 0 } = this.#runs.get(execution_id) ?? {};
    this.#runs.set(execution_id, { tried: tried + 1, ran: ran + calls });
  }

  async reconcile(request: RequestOf<"reconcile">): Promise<void> {
    await this.#gw.reconcile(request);
  }

  async act({ conflict, requested_approver, ...action }: ActionDraft): Promise<void> {
    this.#isInConflict = conflict !== "";
    try {
      const memory = this.#isInConflict ? { entity: "example", topic: "example" } : {};
      await this.#gw.evaluate({
        ...action,
        ...memory,
        requested_approver: requested_approver || null,
      });
    } finally {
      this.#isInConflict = false;
    }
  }

  async reach({ values, ...step }: StepDraft): Promise<void> {
    await this.#gw.openGate({ ...step, values: readJson("The values", values) });
  }

  async decide(request: RequestOf<"decide">): Promise<void> {
    await this.#gw.decide(request);
  }

  /** Sweeps at each moment when something is due, as a host's timer would. */
  async advance(byMs: number): Promise<void> {
    const targetMs = this.#nowMs + byMs;
    for (let stops = 0; stops < MOST_STOPS; stops++) {
      const { next_due_at_ms } = await this.#gw.sweep();
      if (next_due_at_ms === null || next_due_at_ms >= targetMs) break;
      this.#nowMs = next_due_at_ms;
    }
    this.#nowMs = targetMs;
    await this.#gw.sweep();
  }

  async scene(): Promise<Scene> {
    const { next_due_at_ms } = await this.#gw.sweep();
    return {
      now_ms: this.#nowMs,
      started_at_ms: this.#startedAtMs,
      next_due_at_ms,
      policy_version: this.#version,
      ...(await readRequests(this.#gw, this.#runs)),
      audit: await this.#gw.verify(),
    };
  }

  async save(): Promise<SavedSession> {
    return {
      snapshot: await this.#gw.gatingStateSnapshot(),
      now_ms: this.#nowMs,
      started_at_ms: this.#startedAtMs,
      runs: [...this.#runs],
    };
  }
}
