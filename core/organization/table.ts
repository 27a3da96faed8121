const NONE: ReadonlyMap<string, never> = new Map<string, never>();

/** Rows by id, with indexes that follow each write, so that a change costs only its own size. */
export class Table<Row extends { id: string }> {
  readonly #rows = new Map<string, Row>();
  readonly #indexes: Index<Row>[] = [];

  get(id: string): Row | undefined {
    return this.#rows.get(id);
  }

  all(): Row[] {
    return [...this.#rows.values()];
  }

  /** Call this before the first row is written. */
  index(keyOf: (row: Row) => string | undefined): Index<Row> {
    const index = new Index(keyOf);
    this.#indexes.push(index);
    return index;
  }

  write(id: string, row: Row | undefined): void {
    const previous = this.#rows.get(id);
    for (const index of this.#indexes) index.replace(previous, row);
    if (row) this.#rows.set(id, row);
    else this.#rows.delete(id);
  }
}

export class Index<Row extends { id: string }> {
  readonly #groups = new Map<string, Map<string, Row>>();
  readonly #keyOf: (row: Row) => string | undefined;

  constructor(keyOf: (row: Row) => string | undefined) {
    this.#keyOf = keyOf;
  }

  one(key: string): Row | undefined {
    return this.#groups.get(key)?.values().next().value;
  }

  all(key: string): Row[] {
    return [...(this.#groups.get(key) ?? NONE).values()];
  }

  replace(previous: Row | undefined, next: Row | undefined): void {
    const previousKey = previous && this.#keyOf(previous);
    if (previous && previousKey !== undefined) {
      const group = this.#groups.get(previousKey);
      group?.delete(previous.id);
      if (group?.size === 0) this.#groups.delete(previousKey);
    }
    const key = next && this.#keyOf(next);
    if (next && key !== undefined) {
      this.#groups.set(key, (this.#groups.get(key) ?? new Map<string, Row>()).set(next.id, next));
    }
  }
}
