import * as glue from "#glue";
import type { Host } from "../backend.js";
import { GatewrightError } from "../errors.js";

/** The wasm module, where there are no files. */
export function wasmHost(module: WebAssembly.Module | Uint8Array): Host {
  glue.initSync({ module });
  return {
    name: "wasm",
    native: { ...glue },
    decode: (text) => text,
    toPath: String,
    readPolicyFile() {
      const message = "there are no files here; give the policy's text to Policy.parse";
      throw new GatewrightError({ code: "invalid_policy", message });
    },
  };
}
