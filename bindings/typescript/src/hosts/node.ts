/** The two hosts in Node, Bun and Deno. */

import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { addonFile } from "../../entry/addon.mjs";
import type { Host, Native } from "../backend.js";
import { describe, fromNative, GatewrightError, misuse } from "../errors.js";
import type { Location } from "../types.js";
import { wasmHost } from "./wasm.js";

type Addon = Native & Pick<Host, "readPolicyFile">;

/** Above the limit for a policy, which Rust enforces. This only spares reading a huge file. */
const LARGEST_FILE_BYTES = 256 << 20;

/** The addon for a folder, unless there is none that loads on this machine. */
export function addonHost(folder: () => string): Host | undefined {
  const loaded = { exports: {} };
  try {
    // Not `require`, which a bundler would try to follow.
    process.dlopen(loaded, addonFile(folder()));
  } catch {
    return undefined;
  }
  const addon = loaded.exports as Addon;
  return {
    name: "addon",
    native: addon,
    decode: (bytes) =>
      /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, "latin1").toString() : bytes,
    toPath,
    readPolicyFile(path) {
      try {
        return addon.readPolicyFile(path);
      } catch (thrown) {
        throw fromNative(thrown);
      }
    },
  };
}

export function wasmHostWithFiles(module: Uint8Array): Host {
  return {
    ...wasmHost(module),
    toPath,
    readPolicyFile,
    variable: (name) => process.env[name],
  };
}

function toPath(location: Location): string {
  if (typeof location === "string") return location;
  if (location?.protocol !== "file:") throw misuse("a path must be a string or a file: URL");
  return fileURLToPath(location.href);
}

function readPolicyFile(path: string): Uint8Array {
  try {
    // Opening a FIFO would wait for a writer.
    const status = statSync(path);
    if (!status.isFile()) throw new Error("it is not a regular file");
    if (status.size > LARGEST_FILE_BYTES) throw new Error("it is too large for a policy");
    return readFileSync(path);
  } catch (cause) {
    const message = `the policy ${JSON.stringify(path)} cannot be read: ${describe(cause)}`;
    throw new GatewrightError({ code: "invalid_policy", message }, { cause });
  }
}
