/** Reads the string that `bindings/bridge/src/verdict.rs` writes. */

import { backend } from "./backend.js";
import { parseJson } from "./json.js";
import type { Verdict } from "./types.js";

const FIRST_LETTER = "A".charCodeAt(0);
const FINGERPRINT_START = 2;
const RULE_START = FINGERPRINT_START + 64;
/** A slice keeps its whole string alive, so the first line of a longer one is copied out. */
const SHARED_LENGTH = 4096;

type Fields = Omit<Verdict, "args">;

export function readVerdict(packed: string): Verdict {
  const lineEnd = packed.indexOf("\n");
  const fields: Fields =
    packed[0] === "{"
      ? JSON.parse(backend().decode(packed.slice(0, lineEnd)))
      : unpack(packed.length > SHARED_LENGTH ? copy(packed.slice(0, lineEnd)) : packed, lineEnd);
  return LazyArguments.addTo(fields, packed, lineEnd + 1);
}

function copy(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

function unpack(line: string, lineEnd: number): Fields {
  const { effects, codes } = backend();
  const code = line.charCodeAt(1) - FIRST_LETTER;
  const ruleEnd = line.indexOf("\t", RULE_START);
  return {
    effect: effects[line.charCodeAt(0) - FIRST_LETTER] as Verdict["effect"],
    rule: line.slice(RULE_START, ruleEnd) || null,
    code: code < 0 ? null : (codes[code] as Verdict["code"]),
    message: line.slice(ruleEnd + 1, lineEnd) || null,
    fingerprint: line.slice(FINGERPRINT_START, RULE_START),
    input_errors: null,
  };
}

/** Makes `this` an existing object, so that a subclass puts its private fields there. */
class Adopting {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is this class's whole purpose.
    return object;
  }
}

/**
 * Gives a plain object an `args` that is parsed when first read. It is an own property, so
 * spreading, comparing, cloning and serializing all see it.
 */
class LazyArguments extends Adopting {
  #packed: string | undefined;
  readonly #start: number;
  #args: unknown;

  private constructor(fields: Fields, packed: string, start: number) {
    super(fields);
    this.#packed = packed;
    this.#start = start;
  }

  // Every verdict shares these, which keeps them all of one shape.
  static readonly #property: PropertyDescriptor & ThisType<LazyArguments> = {
    enumerable: true,
    configurable: true,
    get(): unknown {
      if (this.#packed !== undefined) {
        const json = this.#packed.slice(this.#start);
        this.#args = json === "" ? null : parseJson(backend().decode(json));
        this.#packed = undefined;
      }
      return this.#args;
    },
    set(args: unknown): void {
      this.#args = args;
      this.#packed = undefined;
    },
  };

  static addTo(fields: Fields, packed: string, start: number): Verdict {
    const verdict = new LazyArguments(fields, packed, start);
    Object.defineProperty(verdict, "args", LazyArguments.#property);
    return Object.defineProperty(verdict, INSPECT, PRINTS_ITS_VALUES) as unknown as Verdict;
  }
}

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const PRINTS_ITS_VALUES: PropertyDescriptor & ThisType<Verdict> = {
  value(): Verdict {
    return { ...this };
  },
};
