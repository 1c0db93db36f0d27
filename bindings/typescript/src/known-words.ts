/** The longest word that is kept, in units of eight bytes. */
const FLOATS = 4;

/** How many bytes `write` may touch. */
export const WORD_ROOM = FLOATS * 8;

/**
 * Short words in ASCII, each in a numbered slot with its bytes. Those move eight at a time, as
 * floats, where reading a string takes a step for each character. No such float is a NaN.
 */
export class KnownWords {
  readonly #words: string[];
  readonly #bytes: Float64Array;

  constructor(slots: number) {
    this.#words = new Array(slots).fill("");
    this.#bytes = new Float64Array(slots * FLOATS);
  }

  has(slot: number, word: string): boolean {
    return this.#words[slot] === word;
  }

  /** Keeps a word, given its UTF-8, and says whether it could. */
  keep(slot: number, word: string, from: DataView, start: number, end: number): boolean {
    if (end - start !== word.length || word.length > WORD_ROOM) return false;
    if (start + WORD_ROOM + 8 > from.byteLength) return false;
    // What an earlier call left after the word could make a NaN.
    from.setFloat64(end, 0);
    for (let index = 0; index * 8 < word.length; index++) {
      this.#bytes[slot * FLOATS + index] = from.getFloat64(start + index * 8, true);
    }
    this.#words[slot] = word;
    return true;
  }

  write(slot: number, length: number, to: DataView, start: number): void {
    for (let index = 0; index * 8 < length; index++) {
      to.setFloat64(start + index * 8, this.#bytes[slot * FLOATS + index] as number, true);
    }
  }
}
