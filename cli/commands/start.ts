import type { Role } from '../../core/organization/presence.ts';
import { runGateway } from '../gateway.ts';
import { readSettings } from '../settings.ts';

export function start(role: Role): Promise<void> {
  return runGateway(readSettings(process.env), { role });
}
