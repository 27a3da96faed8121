import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { type Network, parseNetwork } from '../core/outbound/address.ts';
import { StartupError } from '../core/problem.ts';
import { TELEMETRY_SETTINGS } from './telemetry-settings.ts';

const A_YEAR_SECONDS = 365 * 24 * 3_600;

function seconds(fallback: number): z.ZodDefault<z.ZodCoercedNumber> {
  const error = `a number of seconds from 1 to ${A_YEAR_SECONDS}`;
  return z.coerce.number({ error }).min(1).max(A_YEAR_SECONDS).default(fallback);
}

function bytes(fallback: string, leastMiB: number): z.ZodType<number> {
  const error = `a size of ${leastMiB}m or more, such as 512m or 2g`;
  return z
    .string()
    .default(fallback)
    .transform((text) => {
      const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([kmg]?)(?:i?b?)$/i.exec(text) ?? [];
      return Math.round(Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase()));
    })
    .pipe(z.number({ error }).min(leastMiB * 1024 * 1024));
}

const longSecret = z
  .string({ error: 'at least 32 characters long, with no spaces' })
  .regex(/^\S{32,}$/);

const networks = z.string().transform((list, context): Network[] => {
  try {
    return list
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(parseNetwork);
  } catch {
    context.addIssue('address ranges with commas between them, such as 10.0.0.0/8,fd00::/8');
    return z.NEVER;
  }
});

/** For these, an empty value is not an unset one: it turns the source off. */
const SOURCE_ADDRESSES = {
  MCP_REGISTRY_URL: sourceAddress('https://api.mcp.github.com/v0.1/servers'),
  DOCKER_CATALOG_URL: sourceAddress('https://desktop.docker.com/mcp/catalog/v3/catalog.yaml'),
};

function sourceAddress(fallback: string): z.ZodType<URL | undefined> {
  const error = 'an http or https address, or empty to turn that source off';
  return z
    .string()
    .refine((text) => text === '' || /^https?:$/.test(URL.parse(text)?.protocol ?? ''), error)
    .default(fallback)
    .transform((text) => URL.parse(text) ?? undefined);
}

/** Each `error` ends the sentence "NAME must be …". */
const environment = z.object({
  SLUICE_HOST: z
    .string({ error: 'an IP address or a host name' })
    .regex(/^[\w.:-]+$/)
    .default('127.0.0.1'),
  SLUICE_PORT: z.coerce
    .number({ error: 'a port from 1 to 65535' })
    .int()
    .min(1)
    .max(65_535)
    .default(8420),
  SLUICE_PUBLIC_URL: z
    .string({ error: 'an address with no path, such as https://sluice.example.com' })
    .regex(/^https?:\/\/[^/?#@]+\/?$/)
    .refine((url) => URL.canParse(url), 'a valid address')
    .optional(),
  SLUICE_DATA_DIR: z.string().default(envPaths('sluice', { suffix: '' }).data),
  SLUICE_CONFIG: z.string().optional(),
  SLUICE_FILES_ONLY: z.stringbool({ error: '1 or 0' }).default(false),
  SLUICE_ADMIN_TOKEN: longSecret.optional(),
  SLUICE_SECRET_KEY: longSecret.optional(),
  SLUICE_PREVIOUS_SECRET_KEY: longSecret.optional(),
  SLUICE_RETENTION_DAYS: z.coerce
    .number({ error: 'a whole number of days up to 36500, or 0 to keep calls for ever' })
    .int()
    .min(0)
    .max(36_500)
    .default(0),
  SLUICE_METRICS_TOKEN: longSecret.optional(),
  ...TELEMETRY_SETTINGS,
  SLUICE_OFFLINE: z.stringbool({ error: '1 or 0' }).default(false),
  SLUICE_TRUSTED_NETWORKS: networks.default([]),
  SLUICE_TRUSTED_PROXIES: networks.default([]),
  SLUICE_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error'], { error: 'debug, info, warn or error' })
    .default('info'),
  SLUICE_APPROVAL_EXPIRY_S: seconds(24 * 3_600),
  SLUICE_APPROVAL_COLLECT_S: seconds(15 * 60),
  SLUICE_APPROVAL_REMINDER_S: seconds(3_600),
  SLUICE_APPROVALS_PER_AGENT: z.coerce
    .number({ error: 'a whole number from 1 to 100000' })
    .int()
    .min(1)
    .max(100_000)
    .default(1_000),
  SLUICE_CLIENT_TOKEN_S: seconds(3_600),
  SLUICE_REPAIR_EVERY_S: seconds(15),
  SLUICE_DRAIN_S: seconds(20),
  SLUICE_MONGOD_PATH: z.string().optional(),
  SLUICE_TEMPORAL_PATH: z.string().optional(),
  ...SOURCE_ADDRESSES,
  MCP_REGISTRY_TTL_S: seconds(24 * 3_600),
  CONNECTOR_CHECK_MIN: z.coerce
    .number({ error: 'a number of minutes up to 10080, or 0 for no checks' })
    .min(0)
    .max(10_080)
    .default(30),
  SLUICE_SANDBOX_DRIVER: z
    .enum(['auto', 'docker', 'bubblewrap', 'kubernetes', 'off'], {
      error: 'auto, docker, bubblewrap, kubernetes or off',
    })
    .default('auto'),
  SLUICE_SANDBOX_IMAGE: z.string().optional(),
  SLUICE_SANDBOX_NAMESPACE: z.string().optional(),
  SLUICE_SANDBOX_HOST: z
    .string({ error: 'the IP address or host name at which other processes reach this worker' })
    .regex(/^(?!0\.0\.0\.0$|::$)[\w.:-]+$/)
    .default('127.0.0.1'),
  MCP_STDIO_TMP: bytes('1g', 16),
  MCP_STDIO_MEM: bytes('1g', 128),
  MCP_STDIO_CPUS: z.coerce
    .number({ error: 'a number of CPUs, such as 0.5 or 2' })
    .min(0.01)
    .default(1),
  MONGODB_URI: z
    .string({ error: 'a mongodb:// or mongodb+srv:// address' })
    .regex(/^mongodb(\+srv)?:\/\//)
    .optional(),
  TEMPORAL_ADDRESS: z
    .string({ error: 'a host and port, such as temporal:7233' })
    .regex(/^[^/\s]+:\d+$/)
    .optional(),
  TEMPORAL_NAMESPACE: z.string().default('default'),
  TEMPORAL_API_KEY: z
    .string({ error: 'one line with no spaces' })
    .regex(/^[!-~]+$/)
    .optional(),
  TEMPORAL_TLS: z.stringbool({ error: 'true or false' }).optional(),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: z.string().optional(),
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
