/** Reads JSON from Rust, in which `bindings/bridge/src/integers.rs` has marked wide integers. */

const MARKED_TEXT = " ";
const MARKED_INTEGER = 0xd800;

export function parseJson<T>(json: string): T {
  return json[0] === MARKED_TEXT ? JSON.parse(json, revive) : JSON.parse(json);
}

function revive(_key: string, value: unknown): unknown {
  // Real text can begin with the same unit, as the first half of a pair.
  const isMarked = typeof value === "string" && value.codePointAt(0) === MARKED_INTEGER;
  return isMarked ? BigInt(value.slice(1)) : value;
}
