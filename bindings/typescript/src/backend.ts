/** The addon or the wasm module, and what each entry point says about its surroundings. */

import type { Location, Verdict } from "./types.js";

/** The number by which Rust knows a policy or an engine. */
export type Handle = number;

/** The addon reads a whole buffer in place. Wasm copies, so it gets only the part in use. */
export type Bytes = ArrayBuffer | Uint8Array;

/** The functions of `bindings/node` and `bindings/wasm`. `cells` and `text` are a tape. */
export interface Native {
  constants(): string;
  canonicalize(cells: Bytes, text: Bytes, normalize: boolean): string;
  fingerprint(cells: Bytes, text: Bytes, normalize: boolean): string;
  parsePolicy(cells: Bytes, text: Bytes): Handle;
  check(cells: Bytes, text: Bytes, policy: Handle): string;
  open(cells: Bytes, text: Bytes, policy?: Handle): Handle | Promise<Handle>;
  dispatch(cells: Bytes, text: Bytes, target?: Handle): string;
  supplyRecords(engine: Handle, records: string): void;
  takeChanges(engine: Handle): string;
  release(handle: Handle): void;
  doesIo?(engine: Handle): boolean;
  dispatchLater?(cells: Bytes, text: Bytes, engine: Handle): Promise<string>;
}

export interface Host {
  readonly name: "addon" | "wasm";
  readonly native: Native;
  /** The text of part of what `check` returned. */
  decode(part: string): string;
  /** A path, from a path or a `file:` URL. */
  toPath(location: Location): string;
  readPolicyFile(path: string): Uint8Array;
  /** An environment variable, where Rust cannot look for itself. */
  variable?(name: string): string | undefined;
}

export interface Limits {
  readonly bytes: number;
  readonly depth: number;
}

export interface Backend extends Host {
  readonly arguments: Limits;
  readonly envelope: Limits;
  readonly effects: readonly Verdict["effect"][];
  readonly codes: readonly Verdict["code"][];
}

let load: () => Host;
let loaded: Backend | undefined;

/** Each entry point calls this once. Nothing is loaded until it is needed. */
export function provide(loader: () => Host): void {
  load = loader;
}

export function backend(): Backend {
  if (loaded === undefined) {
    const host = load();
    loaded = { ...host, ...JSON.parse(host.native.constants()) } as Backend;
  }
  return loaded;
}

/** Whether this module runs on the native addon or on WebAssembly. */
export function backendName(): "addon" | "wasm" {
  return backend().name;
}
