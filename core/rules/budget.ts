export const MAX_SEARCHES = 100_000;
const BASE_CHARACTERS = 8_388_608;
const READS_PER_CHARACTER = 4;

export class Overtime extends Error {}

/** The work that one decision may do: on the arguments of a call, or on its result. */
export class Budget {
  #searches = MAX_SEARCHES;
  #characters = BASE_CHARACTERS;
  #isSpent = false;
  readonly #isLate: (() => boolean) | undefined;

  /** Once `isLate` says so, the decision is given up with `Overtime`. */
  constructor(isLate?: () => boolean) {
    this.#isLate = isLate;
  }

  /** Whether a search has been refused. From then on, all are. */
  get isSpent(): boolean {
    return this.#isSpent;
  }

  /** Each expression earns its own reading of a text, so that more rules never mean less room. */
  inspect(characters: number): void {
    this.#characters += characters * READS_PER_CHARACTER;
  }

  takeSearch(): boolean {
    if (this.#isLate?.()) throw new Overtime();
    this.#isSpent ||= this.#searches-- <= 0 || this.#characters < 0;
    return !this.#isSpent;
  }

  read(characters: number): void {
    this.#characters -= characters;
  }
}
