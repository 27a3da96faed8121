import { continueAsNew, proxyActivities, sleep, workflowInfo } from '@temporalio/workflow';
import type { CheckActivities } from '../activities/checks.ts';
import type { Tally } from '../core/checks/round.ts';
import { watchForChanges } from './look-again.ts';

/** The rest of the period is left for the last slot's slow servers. */
const SPREAD_OVER = 0.8;
/** However often a server announces changes, it is checked no more often than this. */
const COOL_DOWN = '5 seconds';

const { occupiedSlots, checkSlot, checkConnector } = proxyActivities<CheckActivities>({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '10 seconds',
  retry: { maximumAttempts: 5 },
});

/** Checks every connector once, spread over the period of its Schedule. */
export async function checkRound(periodMs: number): Promise<Tally> {
  const slots = await occupiedSlots();
  const tallies = await Promise.all(
    slots.map(async ({ number, at }) => {
      await sleep(1 + Math.round(at * periodMs * SPREAD_OVER));
      return checkSlot(number);
    }),
  );
  return {
    passed: tallies.reduce((sum, { passed }) => sum + passed, 0),
    failed: tallies.reduce((sum, { failed }) => sum + failed, 0),
  };
}

/** Checks one connector whose server announced a change, and again if more were announced since. */
export async function connectorCheck(name: string): Promise<Tally> {
  const { look, mayHaveChanged } = watchForChanges();
  for (;;) {
    const tally = await look(() => checkConnector(name));
    await sleep(COOL_DOWN);
    if (!mayHaveChanged()) return tally;
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof connectorCheck>(name);
  }
}
