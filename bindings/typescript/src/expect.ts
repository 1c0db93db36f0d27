/** Checks on the few parameters that Rust never sees. It checks all the others itself. */

import { misuse } from "./errors.js";

export function typeName(value: unknown): string {
  if (typeof value !== "object") return typeof value;
  if (value === null) return "null";
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return typeof name === "string" && name !== "" ? name : "object";
}

export function expectObject(value: unknown, what: string): asserts value is object {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw misuse(`${what} must be an object, not ${typeName(value)}`);
  }
}

export function expectFunction(value: unknown, what: string): void {
  if (typeof value !== "function") {
    throw misuse(`${what} must be a function, not ${typeName(value)}`);
  }
}

/** Refuses anything but an object whose fields are all `known`. */
export function expectFields(value: unknown, what: string, known: readonly string[]): void {
  expectObject(value, what);
  for (const field in value) {
    // V8 inlines `some`, and calls out for `includes`.
    if (!known.some((name) => name === field) && Object.hasOwn(value, field)) {
      const choices = known.join(", ");
      throw misuse(`unknown field ${JSON.stringify(field)} in ${what}; it takes ${choices}`);
    }
  }
}
