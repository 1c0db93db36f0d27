// The module is inlined, so that no bundler needs a plugin and no caller an `await`. The path is
// that of the built files.
import base64 from "./base64.mjs";

export function inlinedModule(): Uint8Array {
  return Uint8Array.fromBase64(base64);
}
