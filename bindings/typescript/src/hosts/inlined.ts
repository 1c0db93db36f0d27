// The module is inlined, so that no bundler needs a plugin and no caller an `await`. The path is
// that of the built files.
import base64 from "./base64.mjs";

export function inlinedModule(): Uint8Array {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
