import type { Reading } from '../model.ts';

interface SourcePage {
  /** Each row is read only when it is asked for, so that a long page can be taken in sips. */
  readings: IteratorObject<Reading>;
  /** Where the next page is; left out on the last. */
  next?: string;
}

/** How one kind of source is paged and understood. The first page has no position. */
export interface SourceReader {
  pageAddress(address: URL, position: string | undefined): URL;
  readPage(
    bytes: Buffer,
    address: URL,
    position: string | undefined,
  ): SourcePage | Promise<SourcePage>;
}
