import semver from 'semver';
import { addressesOf, hostsAndName } from '../identity.ts';
import type { Item, LeftOut } from '../model.ts';
import type { Entry } from '../store.ts';
import { VENDOR_ITEMS } from '../vendors.ts';
import { enterPhase, type SyncRun, type SyncStep } from './run.ts';

interface Contender extends Pick<Entry, '_id' | 'name' | 'version'> {
  stars: number;
  /** Left out for an entry that has no item. */
  addresses?: string[];
  /** The title under which an earlier source shows it. */
  shownAs?: string;
}

/** Comes before the probes, so that no server is asked twice. */
export async function dropDuplicates(run: SyncRun): Promise<SyncStep> {
  const dropped = new Map<string, LeftOut>();
  const newest = new Map<string, Contender>();
  for await (const contender of contendersOf(run)) {
    const rival = newest.get(contender.name);
    const [winner, loser] =
      rival && isNewer(rival, contender) ? [rival, contender] : [contender, rival];
    newest.set(winner.name, winner);
    if (loser?.addresses)
      dropped.set(loser._id, {
        reason: loser.version === winner.version ? 'duplicate' : 'superseded',
      });
  }

  // One host may serve many servers, so within a source only the whole address counts.
  const nameByAddress = new Map<string, string>();
  const byStars = [...newest.values()].toSorted((a, b) => b.stars - a.stars);
  for (const { _id, name, addresses = [], shownAs } of byStars) {
    const twin = shownAs ?? addresses.map((address) => nameByAddress.get(address)).find(Boolean);
    if (twin) dropped.set(_id, { reason: 'duplicate', detail: `The same as ${twin}.` });
    else for (const address of addresses) nameByAddress.set(address, name);
  }

  await run.store.write(
    [...dropped].map(([_id, leftOut]) => ({ _id, state: 'left_out', leftOut })),
    'change',
  );
  return enterPhase(run, 'probeServers', dropped.size);
}

/** An entry with no item takes part too: if the newest version is unusable, no older one stands in. */
async function* contendersOf(run: SyncRun): AsyncGenerator<Contender> {
  const titles = await titlesOfEarlierSources(run);
  for await (const entry of run.store.entriesOf({ generation: run.progress.id })) {
    const { _id, name, version, item, leftOut } = entry;
    if (!item && (leftOut?.reason === 'superseded' || leftOut?.reason === 'invalid')) continue;
    const marks = item ? hostsAndName(item) : [];
    const shownAs = marks.map((mark) => titles.get(mark)).find(Boolean);
    const addresses = item && addressesOf(item);
    yield { _id, name, version, stars: item?.stars ?? 0, addresses, shownAs };
  }
}

/** By host and by name. */
async function titlesOfEarlierSources({ store, earlier }: SyncRun): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  const note = (item: Item) => {
    for (const mark of hostsAndName(item)) if (!titles.has(mark)) titles.set(mark, item.title);
  };
  VENDOR_ITEMS.forEach(note);
  for (const generation of earlier) for await (const item of store.itemsOf(generation)) note(item);
  return titles;
}

/** For a registry that does not mark its latest versions. Failing numbers, the later row wins. */
function isNewer(a: Contender, b: Contender): boolean {
  const [first, second] = [a, b].map(
    ({ version }) => semver.parse(version) ?? semver.coerce(version),
  );
  const order = first && second ? first.compare(second) : 0;
  return order === 0 ? a._id > b._id : order > 0;
}
