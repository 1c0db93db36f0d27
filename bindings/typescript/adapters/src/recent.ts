/** A map that forgets its oldest entry when full, for notes that nobody may come back for. */
export class Recent<Key, Value> extends Map<Key, Value> {
  static readonly LIMIT = 10_000;

  override set(key: Key, value: Value): this {
    this.delete(key);
    if (this.size >= Recent.LIMIT) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }

  /** Removes an entry, and gives it. */
  take(key: Key): Value | undefined {
    const value = this.get(key);
    this.delete(key);
    return value;
  }
}
