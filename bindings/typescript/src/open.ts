import { backend, type Handle } from "./backend.js";
import { Engine, now } from "./engine.js";
import { fromNative } from "./errors.js";
import { expectFields, expectFunction } from "./expect.js";
import { type HostStore, Relay } from "./host-store.js";
import { toSource } from "./message.js";
import { openUp, Policy } from "./policy.js";
import { Tape } from "./tape.js";
import type { Callbacks, Location } from "./types.js";

export interface OpenOptions extends Callbacks {
  /** A policy, or the path of one. */
  policy?: Policy | Location | undefined;
  /** `"memory"`, a SQLite path, a `postgres://` URL or a host object. */
  store?: string | HostStore | undefined;
  /** State to restore, from `gatingStateSnapshot` in any language. */
  snapshot?: string | Uint8Array | undefined;
  /** 64 hex digits that fix ids and keys, for tests in memory. */
  seed?: string | undefined;
  /** 64 hex digits that encrypt a store. */
  key?: string | undefined;
  /** The tenant, in a store that several share. */
  namespace?: string | undefined;
  /** Replace a shared store's policy with this one. */
  install?: boolean | undefined;
  /** The address at which people decide. It comes back in each waiting call's outcome. */
  approval_url?: string | undefined;
}

const CALLBACKS = ["clock", "notify", "conflict_lookup", "classify"] as const;
const OPTIONS = [
  "policy",
  "store",
  "snapshot",
  "seed",
  "key",
  "namespace",
  "install",
  "approval_url",
  ...CALLBACKS,
] satisfies (keyof OpenOptions)[];

export function isLocation(value: unknown): value is Location {
  return typeof value === "string" || value instanceof URL;
}

export async function openEngine(options: OpenOptions): Promise<Engine> {
  expectFields(options, "the options of Gatewright.open", OPTIONS);
  const { policy, store, snapshot, clock, notify, conflict_lookup, classify, ...settings } =
    options;
  const callbacks = { clock, notify, conflict_lookup, classify };
  for (const name of CALLBACKS) {
    if (callbacks[name] !== undefined) expectFunction(callbacks[name], `\`${name}\``);
  }

  const { name, native, envelope, toPath, variable } = backend();
  const relay = typeof store === "object" && store !== null ? new Relay(store) : undefined;
  const hostOptions = {
    ...settings,
    store: relay ? undefined : (store ?? (variable?.("GATEWRIGHT_STORE") || undefined)),
    key: settings.key ?? (relay && variable?.("GATEWRIGHT_KEY")?.trim()),
    policy_path: isLocation(policy) ? toPath(policy) : undefined,
    notifies: notify !== undefined,
    looks_up: conflict_lookup !== undefined,
    entropy: name === "wasm" ? entropy() : undefined,
  };
  const loaded = isLocation(policy) ? Policy.load(policy) : undefined;
  const given = loaded ?? policy;

  async function open(records?: string): Promise<Handle> {
    const tape = Tape.take().value({ ...hostOptions, now_ms: now(clock) }, envelope);
    for (const text of [snapshot == null ? undefined : toSource(snapshot, "`snapshot`"), records]) {
      if (text === undefined) tape.optional(undefined, envelope);
      else tape.source(text, envelope);
    }
    const opening = tape.send(
      native.open,
      given == null ? undefined : openUp(given).resource.handle,
    );
    return Promise.resolve(opening).catch((thrown) => {
      throw fromNative(thrown);
    });
  }

  try {
    return new Engine(await (relay ? relay.open(open) : open()), callbacks, relay);
  } finally {
    loaded?.close();
  }
}

function entropy(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
