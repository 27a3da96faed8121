import { LRUCache } from 'lru-cache';
import { type mongo, Schema } from 'mongoose';
import type { Agent } from '../access/model.ts';
import type { Foundation } from '../services.ts';
import { Batcher } from '../storage/batcher.ts';
import type { MatchedTool } from '../tools/model.ts';
import { type Exhaustion, exhaustion, type Quota, quotasOf, type Window } from './model.ts';

const COLLECTION = 'rate_windows';
const REMEMBERED_AGENTS = 50_000;

/** All of one agent's windows. They share a document, so a call takes from all or from none. */
interface Usage {
  _id: string;
  windows: Record<string, Window>;
  /** How many calls the latest write let through. */
  granted: number;
  expiresAt: Date;
}

interface Demand {
  agent: string;
  quotas: Quota[];
}

const usageSchema = new Schema<Usage>({ _id: String, expiresAt: { type: Date, expires: '1h' } });

/** Counts calls against their limits, exactly, across all processes. */
export class RateLimits {
  readonly #usage: mongo.Collection<Usage>;
  readonly #demands = new Batcher((demands: Demand[]) => this.#grant(demands));
  readonly #lastSeen = new LRUCache<string, Usage['windows']>({ max: REMEMBERED_AGENTS });

  constructor({ database }: Foundation) {
    database.model('RateUsage', usageSchema, COLLECTION);
    this.#usage = database.getClient().db(database.name).collection(COLLECTION);
  }

  /** Counts one call, unless a limit has no room. It asks MongoDB only if the call may pass. */
  take(agent: Agent, tool?: MatchedTool): Exhaustion | undefined | Promise<Exhaustion | undefined> {
    if (!agent.rateLimit && !tool?.declaration.rateLimit) return undefined;
    const quotas = quotasOf(agent, tool);

    // A window only fills, so one that was full when last seen is full until it closes.
    return (
      exhaustion(quotas, this.#lastSeen.get(agent.id), Date.now()) ??
      this.#demands.submit({ agent: agent.id, quotas }, JSON.stringify([agent.id, quotas]))
    );
  }

  /** The demands of one batch are all the same. */
  async #grant(demands: Demand[]): Promise<(Exhaustion | undefined)[]> {
    const [{ agent, quotas }] = demands as [Demand];
    const now = Date.now();
    const { granted, windows } = (await this.#usage.findOneAndUpdate(
      { _id: agent },
      grantUpTo(demands.length, quotas, now),
      // A count is not worth a wait for the disk: a failover forgets at most its last moment.
      { upsert: true, returnDocument: 'after', writeConcern: { w: 1 } },
    )) as Usage;
    this.#lastSeen.set(agent, windows);
    const exhausted = exhaustion(quotas, windows, now);
    return demands.map((_, position) => (position < granted ? undefined : exhausted));
  }
}

/** An update that reopens closed windows, and takes from each as many calls as all have room for. */
function grantUpTo(calls: number, quotas: Quota[], now: number): mongo.Document[] {
  const forEachWindow = (valueOf: (window: string, quota: Quota) => unknown) => ({
    $set: Object.fromEntries(
      quotas.map((quota) => [`windows.${quota.field}`, valueOf(`$windows.${quota.field}`, quota)]),
    ),
  });
  const rooms = quotas.map((quota) => ({
    $subtract: [quota.calls, `$windows.${quota.field}.used`],
  }));
  const longestMs = Math.max(...quotas.map((quota) => quota.perSeconds * 1000));
  return [
    forEachWindow((window, { perSeconds }) => {
      const isOpen = [
        { $gt: [`${window}.used`, 0] },
        { $gt: [`${window}.openedAt`, now - perSeconds * 1000] },
      ];
      return { $cond: [{ $and: isOpen }, window, { openedAt: now, used: 0 }] };
    }),
    {
      $set: {
        granted: { $max: [0, { $min: [calls, ...rooms] }] },
        expiresAt: { $max: ['$expiresAt', new Date(now + longestMs)] },
      },
    },
    forEachWindow((window) => ({ used: { $add: [`${window}.used`, '$granted'] } })),
  ];
}
