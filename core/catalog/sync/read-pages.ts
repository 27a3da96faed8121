import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { download, DownloadFailure } from '../download.ts';
import { hasFixedAddress, type Reading, type SyncedSource } from '../model.ts';
import { dockerReader } from '../sources/docker.ts';
import type { SourceReader } from '../sources/reader.ts';
import { registryReader } from '../sources/registry.ts';
import type { Entry, Progress } from '../store.ts';
import { saveProgress, STEP_MS, SyncFailure, type SyncRun, type SyncStep } from './run.ts';

const READERS: Record<SyncedSource, SourceReader> = {
  docker: dockerReader,
  registry: registryReader,
};

const PAGE_LIMITS = { trust: 'admin', maxBytes: 32 * 1024 * 1024, timeoutMs: 60_000 } as const;
const MAX_ENTRIES = 200_000;
const MAX_PAGES = 10_000;
const MAX_FAILURES = 3;
const MAX_POLITE_FAILURES = 10;
const MAX_WAIT_MS = 3_600_000;
/** Rows are read a few at a time with a rest between, since this event loop also serves calls. */
const SIP = 25;
const REST_MS = 10;

export async function readPages(run: SyncRun): Promise<SyncStep> {
  const until = Date.now() + STEP_MS;
  let { progress } = run;
  try {
    while (progress.phase === 'readPages' && Date.now() < until) {
      const further = await readPage(run, progress);
      await saveProgress({ ...run, progress }, { progress: further });
      progress = further;
    }
    return { next: progress.phase, count: progress.read };
  } catch (error) {
    if (!(error instanceof DownloadFailure)) throw error;
    return waitOrFail({ ...run, progress }, error);
  }
}

async function readPage(run: SyncRun, progress: Progress): Promise<Progress> {
  const reader = READERS[run.source];
  const url = reader.pageAddress(run.address, progress.position);
  const bytes = await download(run.outbound, url, { ...PAGE_LIMITS, signal: run.stopping });
  const { readings, next } = await reader.readPage(bytes, run.address, progress.position);

  let { read } = progress;
  for (let sip = sipOf(readings); sip.length > 0; sip = sipOf(readings)) {
    run.stopping.throwIfAborted();
    if (read + sip.length > MAX_ENTRIES)
      throw new SyncFailure(`It has more than ${MAX_ENTRIES.toLocaleString('en')} entries.`);
    const entries = sip.map((reading, index) => entryOf(reading, progress.id, read + index));
    await run.store.write(entries, 'add');
    read += sip.length;
    await sleep(REST_MS);
  }
  if (next === undefined) return { ...progress, read, failures: 0, phase: 'dropDuplicates' };

  const digest = hash('sha256', next).slice(0, 12);
  if (progress.visited.includes(digest) || progress.visited.length === MAX_PAGES)
    throw new SyncFailure('Its pages never end.');
  return { ...progress, read, failures: 0, position: next, visited: [...progress.visited, digest] };
}

/** Unlike `take`, this leaves the iterator open. */
function sipOf(readings: Iterator<Reading>): Reading[] {
  return Array.from({ length: SIP }, () => readings.next()).flatMap((step) =>
    step.done ? [] : step.value,
  );
}

/** The id is the row's place in the source, so a page that is read twice is stored once. */
function entryOf(reading: Reading, generation: string, place: number): Entry {
  const first = reading.item?.recipes.find(hasFixedAddress);
  return {
    ...reading,
    _id: `${generation}-${String(place).padStart(6, '0')}`,
    generation,
    state: reading.leftOut ? 'left_out' : first ? 'unprobed' : 'listed',
    origin: first && new URL(first.url).origin,
    refusals: 0,
  };
}

async function waitOrFail(run: SyncRun, failure: DownloadFailure): Promise<SyncStep> {
  const { retryAfterMs, mayPass, message } = failure;
  const { address, read } = run.progress;
  const failures = run.progress.failures + 1;
  const pause = retryAfterMs ? { address, until: new Date(Date.now() + retryAfterMs) } : undefined;
  await saveProgress(run, { 'progress.failures': failures, pause });

  const patience = retryAfterMs === undefined ? MAX_FAILURES : MAX_POLITE_FAILURES;
  if (!mayPass || failures >= patience) throw new SyncFailure(message);
  const waitMs = retryAfterMs ?? 500 * 4 ** (failures - 1);
  if (waitMs > MAX_WAIT_MS) throw new SyncFailure(`${message} It asks to wait over an hour.`);
  return { next: 'readPages', waitMs, count: read };
}
