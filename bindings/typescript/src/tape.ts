/**
 * Writes JavaScript values as a tape, which `bindings/bridge/src/tape.rs` describes and reads.
 * That is several times quicker than reading properties from Rust, and unlike `JSON.stringify` it
 * changes nothing silently. Rust decides what each flaw means, and words it.
 */

import { type Bytes, backend, type Limits } from "./backend.js";
import { fromNative } from "./errors.js";
import { typeName } from "./expect.js";
import { KnownWords, WORD_ROOM } from "./known-words.js";

const TAG_BITS = 4;

const NULL = 0;
const BOOL = 1;
const INTEGER = 2;
const FLOAT = 3;
const DIGITS = 4;
const TEXT = 5;
const KEY = 6;
const LIST = 7;
const OBJECT = 8;
const CLOSE = 9;
const JSON_TEXT = 10;
const BROKEN_TEXT = 11;
const BROKEN_KEY = 12;
const UNSUPPORTED = 13;
const GAVE_UP = 14;

/** From this length on, `encodeInto` is quicker than a loop. */
const LONG_TEXT = 48;
/** A tape that grew past this is dropped, so that one huge value is not paid for forever. */
const KEPT_BYTES = 4 << 20;
/** The keys of the latest objects are remembered at this many levels, and places in each. */
const KEY_LEVELS = 8;
const KEY_PLACES = 32;
const KEY_SLOTS = KEY_LEVELS * KEY_PLACES;
/** The names of this many tools and agents are remembered. */
const NAME_SLOTS = 256;

/** Thrown to end a walk that has passed a limit. */
const PAST_LIMIT = Symbol("past a limit");

const encoder = new TextEncoder();
// biome-ignore lint/suspicious/noShadowRestrictedNames: V8 optimizes this one inside `for...in`.
const { hasOwnProperty } = Object.prototype;

let spare: Tape | undefined;

export class Tape {
  #cellBuffer = new ArrayBuffer(8192);
  #words = new Uint32Array(this.#cellBuffer);
  #floats = new Float64Array(this.#cellBuffer);
  #textBuffer = new ArrayBuffer(8192);
  #text = new Uint8Array(this.#textBuffer);
  #textView = new DataView(this.#textBuffer);
  #wordCount = 0;
  #byteCount = 0;
  /** Where the current section begins. */
  #firstWord = 0;
  #firstByte = 0;
  #limits: Limits = backend().arguments;
  /** Calls repeat their keys, and so do the records in a list. Names have the slots after those. */
  readonly #known = new KnownWords(KEY_SLOTS + NAME_SLOTS);
  readonly #nameSlots = new Map<unknown, number>();

  /** An empty tape. A getter or `toJSON` that calls back in meanwhile gets another. */
  static take(): Tape {
    const tape = spare ?? new Tape();
    spare = undefined;
    return tape;
  }

  /** Hands the tape to a native function, which is done with it on returning. */
  send<Extra, Answer>(
    to: (cells: Bytes, text: Bytes, extra: Extra) => Answer,
    extra: Extra,
  ): Answer {
    const cells = this.#cellBuffer;
    const text = this.#textBuffer;
    try {
      return backend().name === "addon"
        ? to(cells, text, extra)
        : to(
            new Uint8Array(cells, 0, this.#wordCount * 4),
            new Uint8Array(text, 0, this.#byteCount),
            extra,
          );
    } catch (thrown) {
      throw fromNative(thrown);
    } finally {
      this.#wordCount = this.#byteCount = 0;
      if (this.#words.length * 4 + this.#text.length <= KEPT_BYTES) spare = this;
    }
  }

  /** Adds a parameter of any shape. */
  value(value: unknown, limits: Limits): this {
    this.#begin(limits);
    try {
      this.#value(value, 0);
    } catch (thrown) {
      if (thrown !== PAST_LIMIT) throw thrown;
      this.#cell(GAVE_UP, 0);
    }
    return this.#end();
  }

  /** Adds a parameter that is left out if it is null or undefined. */
  optional(value: unknown, limits: Limits): this {
    if (value != null) return this.value(value, limits);
    this.#cell((this.#wordCount >> 1) + 1, this.#byteCount);
    return this;
  }

  /** Adds the name of a tool or an agent, as `optional` would. */
  name(name: unknown, limits: Limits): this {
    if (typeof name !== "string") return this.optional(name, limits);
    const slot = this.#nameSlots.get(name);
    if (slot === undefined || this.#byteCount + WORD_ROOM > this.#text.length) {
      return this.#newName(name, limits);
    }
    this.#begin(limits).#knownWord(TEXT, slot, name.length);
    return this.#end();
  }

  #newName(name: string, limits: Limits): this {
    const [slots, start] = [this.#nameSlots, this.#byteCount];
    this.value(name, limits);
    if (slots.size === NAME_SLOTS) slots.clear();
    const slot = slots.get(name) ?? KEY_SLOTS + slots.size;
    if (this.#known.keep(slot, name, this.#textView, start, this.#byteCount)) slots.set(name, slot);
    return this;
  }

  /** Adds a tool's result. The tool has run, so a getter that throws is only a flaw. */
  result(value: unknown, limits: Limits): this {
    try {
      return this.optional(value, limits);
    } catch {
      this.#wordCount = this.#firstWord;
      this.#byteCount = this.#firstByte;
      this.#begin(limits).#string(UNSUPPORTED, "object that throws when read");
      return this.#end();
    }
  }

  /** Adds text that Rust will parse, given as a string or as bytes. */
  source(source: string | Uint8Array, limits: Limits): this {
    this.#begin(limits);
    // One byte past the limit is enough for Rust to refuse it.
    const most = limits.bytes + 1;
    if (typeof source !== "string") {
      const bytes = source.subarray(0, most);
      this.#reserve(bytes.length).set(bytes, this.#byteCount);
      this.#byteCount += bytes.length;
      this.#cell(JSON_TEXT, 0);
    } else if (source.length > most || source.isWellFormed()) {
      this.#byteCount = this.#encode(source.slice(0, most));
      this.#cell(JSON_TEXT, 0);
    } else {
      this.#cell(BROKEN_TEXT, 0);
    }
    return this.#end();
  }

  #begin(limits: Limits): this {
    this.#limits = limits;
    this.#firstWord = this.#wordCount;
    this.#firstByte = this.#byteCount;
    this.#cell(0, 0);
    return this;
  }

  #end(): this {
    this.#words[this.#firstWord] = this.#wordCount >> 1;
    this.#words[this.#firstWord + 1] = this.#byteCount;
    return this;
  }

  #cell(head: number, operand: number): void {
    const at = this.#wordCount;
    if (at === this.#words.length) this.#growCells();
    const words = this.#words;
    words[at] = head;
    words[at + 1] = operand;
    this.#wordCount = at + 2;
  }

  #growCells(): void {
    const words = new Uint32Array(this.#words.length * 2);
    words.set(this.#words);
    this.#cellBuffer = words.buffer;
    this.#words = words;
    this.#floats = new Float64Array(words.buffer);
  }

  #reserve(bytes: number): Uint8Array {
    if (this.#byteCount + bytes > this.#text.length) {
      const text = new Uint8Array(Math.max(this.#byteCount + bytes, this.#text.length * 2));
      text.set(this.#text.subarray(0, this.#byteCount));
      this.#textBuffer = text.buffer;
      this.#text = text;
      this.#textView = new DataView(text.buffer);
    }
    return this.#text;
  }

  #value(value: unknown, depth: number): void {
    if (typeof value === "string") this.#string(TEXT, value);
    else if (typeof value === "number") this.#number(value);
    else if (typeof value === "boolean") this.#cell(BOOL, value ? 1 : 0);
    else if (value === null) this.#cell(NULL, 0);
    else if (typeof value === "object") this.#object(value, depth);
    else if (typeof value === "bigint") this.#string(DIGITS, value.toString());
    else this.#string(UNSUPPORTED, typeof value);
  }

  #number(value: number): void {
    if ((value | 0) === value) {
      this.#cell(INTEGER, value);
    } else {
      this.#cell(FLOAT, 0);
      this.#cell(0, 0);
      this.#floats[(this.#wordCount >> 1) - 1] = value;
    }
  }

  #object(object: { toJSON?: unknown }, depth: number): void {
    if (typeof object.toJSON !== "function") {
      this.#container(object, depth);
      return;
    }
    const json: unknown = object.toJSON();
    if (typeof json === "object" && json !== null) this.#container(json, depth);
    else if (json === null && object instanceof Date) this.#string(UNSUPPORTED, "Invalid Date");
    else this.#value(json, depth);
  }

  #container(object: object, depth: number): void {
    if (Array.isArray(object)) {
      this.#open(LIST, depth, object.length);
      for (let index = 0, { length } = object; index < length; index++) {
        this.#value(object[index], depth + 1);
      }
    } else if (isPlain(object)) {
      this.#open(OBJECT, depth, 0);
      this.#members(object, depth);
    } else {
      this.#string(UNSUPPORTED, typeName(object));
      return;
    }
    this.#cell(CLOSE, 0);
  }

  /** Gives up on a cycle, or on a value that is huge because its parts are shared or empty. */
  #open(tag: number, depth: number, items: number): void {
    this.#cell(tag, 0);
    // Each cell stands for at least one byte of JSON.
    const leastBytes = ((this.#wordCount - this.#firstWord) >> 1) + items;
    if (depth >= this.#limits.depth || leastBytes > this.#limits.bytes) throw PAST_LIMIT;
  }

  #members(object: Record<string, unknown>, depth: number): void {
    let place = 0;
    for (const key in object) {
      if (!hasOwnProperty.call(object, key)) continue;
      const member = object[key];
      if (member === undefined) continue;
      const slot = (depth % KEY_LEVELS) * KEY_PLACES + (place++ % KEY_PLACES);
      const isKnown = this.#known.has(slot, key) && this.#knownWord(KEY, slot, key.length);
      if (!isKnown && !this.#newKey(key, slot)) continue;
      if (typeof member === "string") this.#string(TEXT, member);
      else this.#value(member, depth + 1);
    }
  }

  /** Says whether there was room. */
  #knownWord(tag: number, slot: number, length: number): boolean {
    const start = this.#byteCount;
    if (start + WORD_ROOM > this.#text.length) return false;
    this.#known.write(slot, length, this.#textView, start);
    this.#textCell(tag, start + length);
    return true;
  }

  #newKey(key: string, slot: number): boolean {
    const start = this.#byteCount;
    const isText = this.#string(KEY, key);
    if (isText) this.#known.keep(slot, key, this.#textView, start, this.#byteCount);
    return isText;
  }

  /** Says whether the string was text, with no lone surrogate. */
  #string(tag: number, string: string): boolean {
    const { length } = string;
    const start = this.#byteCount;
    const text = this.#text;
    if (length >= LONG_TEXT || start + length > text.length) return this.#anyString(tag, string);
    let bits = 0;
    for (let index = 0; index < length; index++) {
      const unit = string.charCodeAt(index);
      bits |= unit;
      text[start + index] = unit;
    }
    if (bits > 0x7f) return this.#anyString(tag, string);
    this.#textCell(tag, start + length);
    return true;
  }

  #anyString(tag: number, string: string): boolean {
    if (this.#byteCount - this.#firstByte + string.length >= this.#limits.bytes) throw PAST_LIMIT;
    const isText = string.isWellFormed();
    if (isText) this.#textCell(tag, this.#encode(string));
    else this.#cell(tag === KEY ? BROKEN_KEY : BROKEN_TEXT, 0);
    return isText;
  }

  /** Takes in the text that has been written, up to `end`. */
  #textCell(tag: number, end: number): void {
    const start = this.#byteCount;
    this.#byteCount = end;
    this.#cell(tag | ((end - start) << TAG_BITS), start - this.#firstByte);
  }

  /** Gives the end of the text that it writes. */
  #encode(string: string): number {
    const room = this.#reserve(string.length * 3).subarray(this.#byteCount);
    return this.#byteCount + encoder.encodeInto(string, room).written;
  }
}

/** Whether an object is a literal, from this realm or another, or has no prototype. */
function isPlain(object: object): object is Record<string, unknown> {
  const prototype: object | null = Object.getPrototypeOf(object);
  if (prototype === Object.prototype || prototype === null) return true;
  return Object.getPrototypeOf(prototype) === null && !Object.keys(prototype).length;
}
