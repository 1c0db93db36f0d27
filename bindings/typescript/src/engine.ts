/** The conversation with one engine: time, lookups, notifications and closing. */

import { backend, type Handle } from "./backend.js";
import { canonicalize } from "./canonical.js";
import { describe, fromNative, misuse } from "./errors.js";
import { typeName } from "./expect.js";
import type { Notification } from "./generated.js";
import type { Relay } from "./host-store.js";
import { Leases } from "./leases.js";
import { type Message, type Payload, type Reply, readReply, writeMessage } from "./message.js";
import { closed, Resource } from "./resource.js";
import type { AnswerOf, Callbacks, ConflictQuery, Operation, RequestOf } from "./types.js";

/** The time to send. Without a clock the addon reads its own, or its store's. */
export function now(clock: Callbacks["clock"]): number | undefined {
  if (clock === undefined) return backend().name === "wasm" ? Date.now() : undefined;
  const time: unknown = clock();
  if (typeof time !== "number") {
    throw misuse(`\`clock\` must return Unix milliseconds, not ${typeName(time)}`);
  }
  return Math.floor(time);
}

export class Engine {
  readonly callbacks: Callbacks;
  readonly leases = new Leases();
  readonly #resource: Resource;
  readonly #doesIo: boolean;
  readonly #relay: Relay | undefined;
  #isOpen = true;
  #tasks = 0;

  constructor(handle: Handle, callbacks: Callbacks, relay?: Relay) {
    this.#relay = relay;
    this.callbacks = callbacks;
    this.#resource = new Resource(handle, "Gatewright");
    this.#doesIo = backend().native.doesIo?.(handle) ?? false;
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Refuses new tasks. Those under way go on, so that a running tool's outcome is recorded. */
  close(): void {
    this.#isOpen = false;
    if (this.#tasks > 0) return;
    this.leases.stop();
    this.#resource.release();
  }

  /** Does some work during which the engine stays usable through `send`. */
  async task<T>(work: () => Promise<T>): Promise<T> {
    if (!this.#isOpen) throw closed("Gatewright");
    this.#tasks++;
    try {
      return await work();
    } finally {
      this.#tasks--;
      if (!this.#isOpen) this.close();
    }
  }

  /** Carries out one operation as a task of its own. */
  ask<Name extends Operation>(op: Name, request: RequestOf<Name>): Promise<AnswerOf<Name>> {
    return this.task(() => this.send(op, request));
  }

  async send<Name extends Operation>(
    op: Name,
    request: RequestOf<Name>,
    payload?: Payload,
  ): Promise<AnswerOf<Name>> {
    let lookup: Message["lookup"];
    for (;;) {
      const message = { op, request, now_ms: now(this.callbacks.clock), lookup };
      const sent = this.#dispatch(message, payload);
      const reply: Reply<AnswerOf<Name>> = readReply(typeof sent === "string" ? sent : await sent);
      if (reply.lookup === undefined) {
        for (const notification of reply.notifications ?? []) await this.#notify(notification);
        return reply.answer;
      }
      lookup = await this.#lookUp(reply.lookup);
    }
  }

  #dispatch(message: Message, payload?: Payload): string | Promise<string> {
    const { dispatch, dispatchLater } = backend().native;
    const tape = writeMessage(message, payload);
    if (this.#relay !== undefined) {
      // The message may be sent more than once, and the tape is reused meanwhile.
      const copy = tape.send((cells, text) => [cells.slice(0), text.slice(0)] as const, undefined);
      const handle = () => this.#resource.handle;
      return this.#relay.transact(handle, () => dispatch(...copy, handle()));
    }
    if (!this.#doesIo || dispatchLater === undefined) {
      return tape.send(dispatch, this.#resource.handle);
    }
    return tape.send(dispatchLater, this.#resource.handle).catch((thrown) => {
      throw fromNative(thrown);
    });
  }

  async #lookUp(query: ConflictQuery): Promise<Message["lookup"]> {
    try {
      const found = (await this.callbacks.conflict_lookup?.(query)) ?? null;
      // An answer with no JSON form is a failed lookup, not a bad request.
      canonicalize(found);
      return { found };
    } catch (thrown) {
      return { error: describe(thrown) };
    }
  }

  /** The gate is already stored, so nothing that happens here may fail the operation. */
  async #notify(notification: Notification): Promise<void> {
    const { pending_id } = notification.gate;
    let result: unknown;
    let error: string | undefined;
    try {
      result = await this.callbacks.notify?.(notification);
    } catch (thrown) {
      error = describe(thrown);
      warn(`\`notify\` failed for ${pending_id}: ${error}`);
    }
    await this.send("record_notification", { pending_id, error }, { result }).catch((thrown) =>
      warn(`the notification for ${pending_id} was not audited: ${describe(thrown)}`),
    );
  }
}

function warn(message: string): void {
  if (typeof globalThis.process?.emitWarning === "function")
    process.emitWarning(message, "GatewrightWarning");
  else console.warn(`GatewrightWarning: ${message}`);
}
