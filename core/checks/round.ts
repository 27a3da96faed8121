// A round checks every connector once, spread over slots so that servers are not all asked at once.
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import { checkConnector } from '../connectors/check.ts';
import type { Connector } from '../connectors/model.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';

const SLOTS = 60;
const CHECKS_AT_ONCE = 20;

export interface Slot {
  number: number;
  /** How far into the round it starts, from 0 to 1. */
  at: number;
}

export interface Tally {
  passed: number;
  failed: number;
}

/** By name, so that a connector's checks are one whole period apart. */
function slotOf(connector: Connector): number {
  return crc32(connector.id) % SLOTS;
}

function checkable({ organization }: Services): Connector[] {
  return organization.snapshot.connectors.all().filter(({ enabled }) => enabled);
}

export function occupiedSlots(services: Services): Slot[] {
  const numbers = [...new Set(checkable(services).map(slotOf))].toSorted((a, b) => a - b);
  return numbers.map((number) => ({ number, at: number / SLOTS }));
}

export function checkSlot(services: Services, slot: number): Promise<Tally> {
  const due = checkable(services).filter((connector) => slotOf(connector) === slot);
  return checkEach(
    services,
    due.map(({ id }) => id),
  );
}

/** A check would undo a local server's idle stop or its back-off. Each start brings one anyway. */
async function isAtRest({ organization, sandboxes }: Services, name: string): Promise<boolean> {
  if (!organization.snapshot.connectors.get(name)?.stdio) return false;
  return (await sandboxes.store.get(name))?.state !== 'running';
}

export async function checkEach(services: Services, names: string[]): Promise<Tally> {
  const tally = { passed: 0, failed: 0 };
  await pLimit(CHECKS_AT_ONCE).map(names, async (name) => {
    try {
      if (await isAtRest(services, name)) return;
      tally[(await checkConnector(services, name)).ok ? 'passed' : 'failed']++;
    } catch (error) {
      // Deleted since the round began.
      if (error instanceof Problem && error.status === 404) return;
      services.log.error({ err: error, connector: name }, 'A check failed inside Sluice');
      tally.failed++;
    }
  });
  return tally;
}
