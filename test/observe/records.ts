import { idFloor } from '../../core/storage/ids.ts';

let made = 0;

/** A stored record, as a call at that time would have left it. */
export function recordAt(ms, fields) {
  return {
    _id: idFloor(ms) + (++made).toString(16).padStart(12, '0'),
    at: new Date(ms),
    door: 'mcp',
    method: 'tools/call',
    outcome: 'succeeded',
    ...fields,
  };
}
