/** Reads the string that `bindings/bridge/src/verdict.rs` writes. */

import { backend } from "./backend.js";
import type { InputError } from "./generated.js";
import { parseJson } from "./json.js";
import type { Verdict } from "./types.js";

const FIRST_LETTER = "A".charCodeAt(0);
const JSON_START = "{".charCodeAt(0);
const SIZE_BITS = 7;
/** A slice keeps its whole string alive, so the fields of a longer one are copied out. */
const SHARED_LENGTH = 4096;

type Fields = Omit<Verdict, "args">;

export function readVerdict(packed: string): Verdict {
  if (packed.charCodeAt(0) === JSON_START) {
    const lineEnd = packed.indexOf("\n");
    const fields = JSON.parse(backend().decode(packed.slice(0, lineEnd)));
    return withArgs(fields, packed, lineEnd + 1);
  }
  const { effects, codes } = backend();
  const code = packed.charCodeAt(1) - FIRST_LETTER;
  const reader = new Reader(packed, 2);
  const errorCount = reader.length();
  const fields: Fields = {
    effect: effects[packed.charCodeAt(0) - FIRST_LETTER] as Verdict["effect"],
    rule: reader.text(),
    code: code < 0 ? null : (codes[code] as Verdict["code"]),
    message: reader.text(),
    fingerprint: reader.text(),
    input_errors: errorCount < 0 ? null : reader.errors(errorCount),
  };
  const own = packed.length <= SHARED_LENGTH ? fields : JSON.parse(JSON.stringify(fields));
  return withArgs(own, packed, reader.at);
}

function withArgs(fields: Fields, packed: string, start: number): Verdict {
  if (start < packed.length) return new LazyVerdict(fields, packed, start);
  const { effect, rule, code, message, fingerprint, input_errors } = fields;
  return { effect, rule, code, message, fingerprint, input_errors, args: null };
}

class Reader {
  readonly packed: string;
  at: number;

  constructor(packed: string, at: number) {
    this.packed = packed;
    this.at = at;
  }

  /** -1 stands for null. */
  length(): number {
    const { packed, at } = this;
    this.at = at + 2;
    return (packed.charCodeAt(at) << SIZE_BITS) + packed.charCodeAt(at + 1) - 1;
  }

  text(): string | null {
    const length = this.length();
    if (length < 0) return null;
    this.at += length;
    return this.packed.slice(this.at - length, this.at);
  }

  errors(count: number): InputError[] {
    const errors = new Array(count);
    for (let index = 0; index < count; index++) {
      errors[index] = { path: this.text(), code: this.text(), message: this.text() };
    }
    return errors;
  }
}

/**
 * A verdict whose `args` is parsed when first read. That is an own property, so spreading,
 * comparing, cloning and serializing all see it.
 */
class LazyVerdict implements Verdict {
  readonly effect: Verdict["effect"];
  readonly rule: Verdict["rule"];
  readonly code: Verdict["code"];
  readonly message: Verdict["message"];
  readonly fingerprint: Verdict["fingerprint"];
  readonly input_errors: Verdict["input_errors"];
  declare readonly args: unknown;
  declare __defineGetter__: (name: string, getter: () => unknown) => void;
  #packed: string | undefined;
  readonly #start: number;
  #args: unknown;

  constructor(fields: Fields, packed: string, start: number) {
    this.effect = fields.effect;
    this.rule = fields.rule;
    this.code = fields.code;
    this.message = fields.message;
    this.fingerprint = fields.fingerprint;
    this.input_errors = fields.input_errors;
    this.#packed = packed;
    this.#start = start;
    // This takes two thirds of the time of `Object.defineProperty`.
    this.__defineGetter__("args", LazyVerdict.#readArgs);
  }

  // Every verdict shares this, which keeps them all of one shape.
  static readonly #readArgs = function (this: LazyVerdict): unknown {
    if (this.#packed !== undefined) {
      this.#args = parseJson(backend().decode(this.#packed.slice(this.#start)));
      this.#packed = undefined;
    }
    return this.#args;
  };

  static {
    // Assertions then find it equal to a literal with the same fields.
    LazyVerdict.prototype.constructor = Object;
  }

  /** With this, it can be given wherever JSON data can. */
  toJSON(): Verdict {
    return { ...this };
  }

  [Symbol.for("nodejs.util.inspect.custom")](): Verdict {
    return this.toJSON();
  }
}
