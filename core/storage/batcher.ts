import { lull } from '../turn.ts';
import { within } from './database.ts';

/** A round trip that never ended would hold up every later one for its key. */
const ROUND_TRIP_MS = 10_000;

interface Batch<Item, Result> {
  items: Item[];
  results: PromiseWithResolvers<Result[]>;
}

/** One round trip at a time for each key: all that arrive during one go together in the next. */
export class Batcher<Item, Result> {
  readonly #run: (items: Item[]) => Promise<Result[]>;
  /** A key is present while its round trips go on. */
  readonly #waiting = new Map<string, Batch<Item, Result> | undefined>();

  /** `run` gives one result for each item, in their order. */
  constructor(run: (items: Item[]) => Promise<Result[]>) {
    this.#run = run;
  }

  async submit(item: Item, key = ''): Promise<Result> {
    if (!this.#waiting.has(key)) void this.#drain(key);
    const batch = this.#waiting.get(key) ?? { items: [], results: Promise.withResolvers() };
    this.#waiting.set(key, batch);
    const position = batch.items.push(item) - 1;
    return (await batch.results.promise)[position] as Result;
  }

  async #drain(key: string): Promise<void> {
    for (;;) {
      await lull();
      const batch = this.#waiting.get(key);
      if (!batch) break;
      this.#waiting.set(key, undefined);
      await within(ROUND_TRIP_MS, this.#run(batch.items)).then(
        batch.results.resolve,
        batch.results.reject,
      );
    }
    this.#waiting.delete(key);
  }
}
