import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { z } from 'zod';
import { StartupError } from '../core/problem.ts';
import {
  APPROVAL_SETTINGS,
  ORGANIZATION_SETTINGS,
  SERVER_SETTINGS,
} from './environment/gateway.ts';
import { CONNECTOR_SETTINGS, SANDBOX_SETTINGS, SOURCE_ADDRESSES } from './environment/servers.ts';
import { DATA_SETTINGS, TEMPORAL_SETTINGS } from './environment/stores.ts';
import { TELEMETRY_SETTINGS } from './environment/telemetry.ts';

export const environment = z.object({
  ...SERVER_SETTINGS,
  ...DATA_SETTINGS,
  ...TEMPORAL_SETTINGS,
  ...ORGANIZATION_SETTINGS,
  ...APPROVAL_SETTINGS,
  ...CONNECTOR_SETTINGS,
  ...SANDBOX_SETTINGS,
  ...TELEMETRY_SETTINGS,
});

export type Settings = z.output<typeof environment> & { SLUICE_PUBLIC_URL: string };

/** The sentence for a bad value never repeats it, because it may be a secret. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const filled = Object.entries(env).map(([name, value]) => [
    name,
    value?.trim() || (value !== undefined && name in SOURCE_ADDRESSES ? '' : undefined),
  ]);
  const parsed = environment.safeParse(Object.fromEntries(filled));
  if (!parsed.success) {
    const faults = new Map(
      parsed.error.issues
        .toReversed()
        .map(({ path, message }) => [path[0], `${String(path[0])} must be ${message}`]),
    );
    throw new StartupError(`${[...faults.values()].toReversed().join('; ')}.`);
  }

  const settings = parsed.data;
  if (settings.MONGODB_URI && !settings.SLUICE_SECRET_KEY) {
    throw new StartupError(
      'With MONGODB_URI, set SLUICE_SECRET_KEY too: 32 random characters or more, the same on every replica.',
    );
  }
  const publicUrl =
    settings.SLUICE_PUBLIC_URL ??
    `http://${reachableHost(settings.SLUICE_HOST)}:${settings.SLUICE_PORT}`;
  if (!URL.canParse(publicUrl))
    throw new StartupError('SLUICE_HOST must be an IP address or a host name, with no port.');
  return {
    ...settings,
    SLUICE_DATA_DIR: resolve(settings.SLUICE_DATA_DIR),
    SLUICE_PUBLIC_URL: new URL(publicUrl).origin,
  };
}

function reachableHost(host: string): string {
  if (host === '0.0.0.0' || host === '::') return '127.0.0.1';
  return isIPv6(host) ? `[${host}]` : host;
}
