import type { Diagnostic, ErrorData } from "./generated.js";

/**
 * Makes `instanceof` hold across copies of a class, since `gatewright` and `gatewright/wasm` each
 * have one. Subclasses keep the usual meaning.
 */
function shareIdentity(type: { prototype: Error }, name: string): void {
  const brand = Symbol.for(`gatewright.${name}`);
  const isOrdinaryInstance = Function.prototype[Symbol.hasInstance];
  Object.defineProperties(type.prototype, {
    name: { value: name, writable: true, configurable: true },
    [brand]: { value: true },
  });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      return this === type ? brand in Object(value) : isOrdinaryInstance.call(this, value);
    },
  });
}

/** Misuse, a refused decision or a bad file. A refused call is a result, never this. */
export class GatewrightError extends Error {
  /** A stable word for the cause. */
  readonly code: ErrorData["code"];
  /** Every problem in a policy, with its line and column. */
  readonly diagnostics: Diagnostic[];
  readonly details: ErrorData["details"];

  constructor(
    data: Pick<ErrorData, "code" | "message"> & Partial<ErrorData>,
    options?: { cause?: unknown },
  ) {
    super(data.message, options);
    this.code = data.code;
    this.diagnostics = data.diagnostics ?? [];
    this.details = data.details ?? null;
  }

  toJSON(): ErrorData {
    const { code, message, diagnostics, details } = this;
    return { code, message, diagnostics, details };
  }
}

/** Thrown by a tool that knows it had no effect. The call ends `failed`, with this code. */
export class ToolError extends Error {
  readonly code: string;

  constructor(code: string, message: string = code, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

shareIdentity(GatewrightError, "GatewrightError");
shareIdentity(ToolError, "ToolError");

export function misuse(message: string): GatewrightError {
  return new GatewrightError({ code: "invalid_request", message });
}

/** Rust throws its errors as JSON. Anything else that it throws is a panic or a trap. */
export function fromNative(thrown: unknown): GatewrightError {
  const message = describe(thrown);
  return message.startsWith("{")
    ? new GatewrightError(JSON.parse(message))
    : new GatewrightError({ code: "internal", message }, { cause: thrown });
}

/** Text that can be stored, for whatever was thrown. */
export function describe(thrown: unknown): string {
  try {
    const { message } = Object(thrown);
    return (typeof message === "string" ? message : String(thrown)).toWellFormed();
  } catch {
    return "an exception with no readable message";
  }
}
