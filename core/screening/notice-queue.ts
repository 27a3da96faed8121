import { andThen, type Eventually, InOrder } from '../eventually.ts';
import type { JsonObject } from '../json/value.ts';
import { weightOf } from '../json/weight.ts';

/** Room for thousands of ordinary notices. A flood behind a large one is not kept. */
const MAX_WAITING_WEIGHT = 1024 * 1024;
const WEIGHT_OF_A_PLACE = 256;

/** One server's notices, which stay in their order though a large one takes a while to screen. */
export class NoticeQueue extends InOrder {
  /** Of all that have had to wait since the queue was last empty. */
  #weight = 0;

  add(
    notice: JsonObject,
    screen: (notice: JsonObject) => Eventually<JsonObject | undefined>,
    pass: (notice: JsonObject) => void,
  ): void {
    const weight = this.pending
      ? this.#weight + WEIGHT_OF_A_PLACE + weightOf(notice, MAX_WAITING_WEIGHT)
      : 0;
    if (weight > MAX_WAITING_WEIGHT) return;
    this.#weight = weight;
    this.run(() => andThen(screen(notice), (passed) => passed && pass(passed)))?.catch(() => {});
  }
}
