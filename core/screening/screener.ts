// Decides where a message is screened. A search cannot be interrupted, and a crafted text can make
// it a thousand times dearer, so only what is sure to be brief runs beside other agents' calls.
import { threadCpuUsage } from 'node:process';
import { LRUCache } from 'lru-cache';
import type { Eventually } from '../eventually.ts';
import { weightOf } from '../json/weight.ts';
import { Budget, Overtime } from '../rules/budget.ts';
import { HelperPool, type Parties } from './pool.ts';
import { screen, type Screened, type Screening } from './screen.ts';

/** Weights, which are about the length of a message's text. */
const TINY = 512;
const LIGHT = 16 * 1024;
const LIGHT_FOR_MASKS = 256 * 1024;

const ORDINARY_MS = 1;
const LONGEST_MS = 25;
/** Each millisecond of a slow decision takes this many to be forgotten. */
const MS_PER_MS = 100;

export class Screener {
  readonly #helpers: HelperPool;
  /** For an agent or a connector, until when the time that its messages took counts against it. */
  readonly #debts = new LRUCache<string, number>({ max: 10_000 });

  constructor(helpers = new HelperPool()) {
    this.#helpers = helpers;
  }

  screen(screening: Screening, parties: Parties): Eventually<Screened> {
    const { message, masks, levels, phase } = screening;
    if (levels.length === 0 && masks.length === 0) return { message };
    const limit = levels.length > 0 ? LIGHT : LIGHT_FOR_MASKS;
    const weight = weightOf(message, limit);
    if (weight <= TINY) return screen(screening);

    const author = phase === 'arguments' ? parties.agent : parties.connector;
    const screened = weight <= limit ? this.#tryHere(screening, author) : undefined;
    return screened ?? this.#helpers.screen(screening, parties);
  }

  close(): void {
    this.#helpers.close();
  }

  #tryHere(screening: Screening, author: string): Screened | undefined {
    const now = performance.now();
    const owedUntil = Math.max(now, this.#debts.get(author) ?? 0);
    if (owedUntil > now + LONGEST_MS * MS_PER_MS) return undefined;

    const startedAt = processorMs();
    const spentMs = () => processorMs() - startedAt;
    try {
      return screen(screening, new Budget(() => spentMs() > LONGEST_MS));
    } catch (error) {
      if (error instanceof Overtime) return undefined;
      throw error;
    } finally {
      if (performance.now() > now + ORDINARY_MS)
        this.#debts.set(author, owedUntil + spentMs() * MS_PER_MS);
    }
  }
}

/** On a busy machine, the clock would count the time of other processes. */
function processorMs(): number {
  const { user, system } = threadCpuUsage();
  return (user + system) / 1000;
}
