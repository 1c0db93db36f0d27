/** A store that the host keeps, such as a Durable Object's storage or IndexedDB. */

import { backend, type Handle } from "./backend.js";
import { describe, fromNative, GatewrightError, misuse } from "./errors.js";
import { expectFunction } from "./expect.js";
import type { Awaitable } from "./types.js";

/** Strings under string keys, and a revision that counts commits from zero. */
export interface HostStore {
  /** The revision and every record, as of one moment. */
  load(): Awaitable<{ revision: number; records: Iterable<readonly [string, string]> }>;
  /**
   * If the revision is still `revision`, makes all the changes durable at once, adds one to it and
   * returns true. Otherwise it changes nothing and returns false. Null removes a record.
   */
  commit(revision: number, changes: [key: string, value: string | null][]): Awaitable<boolean>;
  /** The revision alone. Without this, every operation calls `load`. */
  revision?(): Awaitable<number>;
}

/** How often an operation is tried while other writers keep getting in first. */
const ATTEMPTS = 100;
const LONGEST_PAUSE_MS = 10;

/** Keeps an engine's copy of the records in step with the host's. */
export class Relay {
  readonly #store: HostStore;
  /** The revision that the engine has a true copy of, if any. */
  #revision: number | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: HostStore) {
    if (typeof store.load !== "function" || typeof store.commit !== "function") {
      throw misuse("`store` must be a string, or an object with `load` and `commit`");
    }
    if (store.revision !== undefined) expectFunction(store.revision, "the store's `revision`");
    this.#store = store;
  }

  /** Opens an engine on the records, and commits what opening changed. */
  open(open: (records: string) => Promise<Handle>): Promise<Handle> {
    return untilCommitted(async () => {
      const { revision, records } = await this.#load();
      const engine = await open(toJson(records));
      let stands = false;
      try {
        stands = await this.#commit(engine, revision);
        return stands ? engine : undefined;
      } finally {
        if (!stands) backend().native.release(engine);
      }
    });
  }

  /** Gives an operation's reply once its changes are committed. Operations take turns. */
  transact(engine: () => Handle, operate: () => string): Promise<string> {
    const reply = this.#queue.then(() =>
      untilCommitted(async () => {
        const revision = await this.#refresh(engine);
        this.#revision = undefined;
        const text = operate();
        return (await this.#commit(engine(), revision)) ? text : undefined;
      }).catch((thrown) => {
        throw thrown instanceof GatewrightError ? thrown : fromNative(thrown);
      }),
    );
    this.#queue = reply.catch(() => {});
    return reply;
  }

  async #refresh(engine: () => Handle): Promise<number> {
    const known = this.#revision;
    if (known !== undefined && known === (await ask("revision", () => this.#store.revision?.()))) {
      return known;
    }
    const { revision, records } = await this.#load();
    if (revision !== known) backend().native.supplyRecords(engine(), toJson(records));
    return revision;
  }

  #load(): Promise<{ revision: number; records: unknown[] }> {
    return ask("load", async () => {
      const loaded = await this.#store.load();
      if (!Number.isSafeInteger(loaded?.revision) || !loaded.records?.[Symbol.iterator]) {
        throw new Error("it must return a whole number as `revision`, and pairs as `records`");
      }
      return { revision: loaded.revision, records: [...loaded.records] };
    });
  }

  async #commit(engine: Handle, revision: number): Promise<boolean> {
    const changes: [string, string | null][] = JSON.parse(backend().native.takeChanges(engine));
    if (changes.length === 0) {
      this.#revision = revision;
      return true;
    }
    const stands = await ask("commit", async () => {
      const answer = await this.#store.commit(revision, changes);
      if (typeof answer !== "boolean") throw new Error("it must return true or false");
      return answer;
    });
    if (stands) this.#revision = revision + 1;
    return stands;
  }
}

function toJson(records: unknown[]): string {
  // Rust refuses whatever is not a string, which JSON may be unable to hold.
  return JSON.stringify(records, (_, value) => (typeof value === "bigint" ? null : value));
}

async function untilCommitted<T>(attempt: () => Promise<T | undefined>): Promise<T> {
  for (let conflicts = 0; conflicts < ATTEMPTS; conflicts++) {
    // Writers that keep colliding drift apart.
    const pauseMs = Math.random() * Math.min(conflicts, LONGEST_PAUSE_MS);
    if (conflicts > 1) await new Promise((wake) => setTimeout(wake, pauseMs));
    const result = await attempt();
    if (result !== undefined) return result;
  }
  const message = `the host object refused ${ATTEMPTS} commits in a row`;
  throw new GatewrightError({ code: "store_unavailable", message });
}

async function ask<T>(method: keyof HostStore, call: () => Awaitable<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    const message = `the host object's \`${method}\` failed: ${describe(cause)}`;
    throw new GatewrightError({ code: "store_unavailable", message }, { cause });
  }
}
