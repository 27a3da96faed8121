import { andThen, type Eventually, InOrder } from '../eventually.ts';
import type { JsonObject } from '../json/value.ts';

/** Progress and logs are only a courtesy, so a flood behind a large one is not kept. */
const MAX_WAITING = 32;

/** One server's notices, which stay in their order though a large one takes a while to screen. */
export class NoticeQueue extends InOrder {
  add(screen: () => Eventually<JsonObject | undefined>, pass: (notice: JsonObject) => void): void {
    if (this.unfinished >= MAX_WAITING) return;
    this.run(() => andThen(screen(), (passed) => passed && pass(passed)))?.catch(() => {});
  }
}
