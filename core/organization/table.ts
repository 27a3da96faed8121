/** Rows by id, with indexes that follow each write, so that a change costs only its own size. */
export class Table<Row extends { id: string }> {
  /** Rises with each write, so that what is worked out from one table outlasts changes to others. */
  version = 0;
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
    this.version++;
    const previous = this.#rows.get(id);
    for (const index of this.#indexes) index.replace(previous, row);
    if (row) this.#rows.set(id, row);
    else this.#rows.delete(id);
  }
}

export class Index<Row extends { id: string }> {
  /** Most keys have one row, and a map for each would outweigh the rows. */
  readonly #groups = new Map<string, Row | Map<string, Row>>();
  readonly #keyOf: (row: Row) => string | undefined;

  constructor(keyOf: (row: Row) => string | undefined) {
    this.#keyOf = keyOf;
  }

  one(key: string): Row | undefined {
    const group = this.#groups.get(key);
    return group instanceof Map ? group.values().next().value : group;
  }

  all(key: string): Row[] {
    const group = this.#groups.get(key);
    if (group instanceof Map) return [...group.values()];
    return group ? [group] : [];
  }

  replace(previous: Row | undefined, next: Row | undefined): void {
    if (previous) this.#remove(previous);
    if (next) this.#add(next);
  }

  #remove(row: Row): void {
    const key = this.#keyOf(row);
    if (key === undefined) return;
    const group = this.#groups.get(key);
    if (group instanceof Map && group.size > 1) group.delete(row.id);
    else this.#groups.delete(key);
  }

  #add(row: Row): void {
    const key = this.#keyOf(row);
    if (key === undefined) return;
    const group = this.#groups.get(key);
    if (group instanceof Map) group.set(row.id, row);
    else this.#groups.set(key, group ? new Map([group, row].map((one) => [one.id, one])) : row);
  }
}

export function byId<Row extends { id: string }>(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}
