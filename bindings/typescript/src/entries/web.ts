// The module is inlined, so that no bundler needs a plugin and no caller an `await`.
import base64 from "#wasm-bytes";
import { provide } from "../backend.js";
import { wasmHost } from "../hosts/wasm.js";

provide(() => {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return wasmHost(bytes);
});

export * from "../index.js";
