import { backend, type Handle } from "./backend.js";
import { GatewrightError } from "./errors.js";

// Some edge runtimes have no finalizers. There, only `close` frees a handle.
const finalizer =
  typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry<Handle>((handle) => backend().native.release(handle))
    : undefined;

/** Owns a handle. Rust gives a released number out again, so it is never used afterwards. */
export class Resource {
  #handle: Handle | undefined;
  readonly #owner: string;

  constructor(handle: Handle, owner: string) {
    this.#handle = handle;
    this.#owner = owner;
    finalizer?.register(this, handle, this);
  }

  /** Read this last: a getter in the caller's value could close it. */
  get handle(): Handle {
    if (this.#handle === undefined) throw closed(this.#owner);
    return this.#handle;
  }

  release(): void {
    const handle = this.#handle;
    if (handle === undefined) return;
    this.#handle = undefined;
    finalizer?.unregister(this);
    backend().native.release(handle);
  }
}

export function closed(owner: string): GatewrightError {
  return new GatewrightError({ code: "closed", message: `this ${owner} has been closed` });
}
