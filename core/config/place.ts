import { isObject } from '../json/value.ts';
import { Problem } from '../problem.ts';
import type { Findings, Path } from './findings.ts';

/** A place in the file, at which a check reports what it finds. */
export class Place {
  readonly #findings: Findings;
  readonly #explains: (path: Path) => boolean;
  readonly #path: Path;

  constructor(findings: Findings, explains = (_path: Path) => false, path: Path = []) {
    this.#findings = findings;
    this.#explains = explains;
    this.#path = path;
  }

  at(...path: Path): Place {
    return new Place(this.#findings, this.#explains, [...this.#path, ...path]);
  }

  error(message: string): void {
    this.#findings.error(this.#path, message);
  }

  warn(message: string): void {
    this.#findings.warn(this.#path, message);
  }

  /** Whether the author wrote the key, even if it was misspelt or cut out as misshapen. */
  has<Entry extends object>(entry: Entry, key: keyof Entry): boolean {
    return entry[key] !== undefined || this.#explains([...this.#path, key]);
  }

  /** The items of the list here that were not cut out, each with its place. */
  items<Item>(list: readonly (Item | undefined)[] | undefined): [Item, Place][] {
    return (list ?? []).flatMap((item, index): [Item, Place][] =>
      item === undefined ? [] : [[item, this.at(index)]],
    );
  }

  /** Reports a `Problem` that `work` throws as an error here. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.error(error.message);
      return undefined;
    }
  }

  /** Every `secret:` in a part of the file. */
  references(value: unknown): [reference: string, place: Place][] {
    if (Array.isArray(value))
      return value.flatMap((item, index) => this.at(index).references(item));
    if (!isObject(value)) return [];
    return Object.entries(value).flatMap(([key, member]): [string, Place][] => {
      if (key === 'secret' && typeof member === 'string') return [[member, this.at(key)]];
      return member instanceof Object ? this.at(key).references(member) : [];
    });
  }
}
