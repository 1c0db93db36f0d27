import { backend } from "./backend.js";
import { misuse } from "./errors.js";
import { expectFields, typeName } from "./expect.js";
import { Tape } from "./tape.js";

export interface CanonicalOptions {
  /** Put text and keys in NFC, and trim text. */
  normalize?: boolean | undefined;
}

/** The RFC 8785 text of a value. */
export function canonicalize(value: unknown, options?: CanonicalOptions): string {
  const { native, arguments: limits } = backend();
  return Tape.take().value(value, limits).send(native.canonicalize, normalizes(options));
}

/** The SHA-256 of a value's canonical text, as 64 lowercase hex digits. */
export function fingerprint(value: unknown, options?: CanonicalOptions): string {
  const { native, arguments: limits } = backend();
  return Tape.take().value(value, limits).send(native.fingerprint, normalizes(options));
}

function normalizes(options: CanonicalOptions | undefined): boolean {
  if (options === undefined) return false;
  expectFields(options, "the options", ["normalize"]);
  const normalize = options.normalize ?? false;
  if (typeof normalize !== "boolean") {
    throw misuse(`\`normalize\` must be a boolean, not ${typeName(normalize)}`);
  }
  return normalize;
}
