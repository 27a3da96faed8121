import {
  checkEach,
  checkSlot,
  occupiedSlots,
  type Slot,
  type Tally,
} from '../core/checks/round.ts';
import type { Services } from '../core/services.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface CheckActivities {
  occupiedSlots(this: void): Promise<Slot[]>;
  checkSlot(this: void, slot: number): Promise<Tally>;
  checkConnector(this: void, name: string): Promise<Tally>;
}

export function checkActivities(services: Services): CheckActivities {
  return {
    occupiedSlots: () => Promise.resolve(occupiedSlots(services)),
    checkSlot: (slot) => withHeartbeat(() => checkSlot(services, slot)),
    checkConnector: (name) => withHeartbeat(() => checkEach(services, [name])),
  };
}
