import { z } from 'zod';
import { longSecret, networks, off, seconds, setting, text } from './values.ts';

export const SERVER_SETTINGS = {
  SLUICE_HOST: setting(
    z
      .string({ error: 'an IP address or a host name' })
      .regex(/^[\w.:-]+$/)
      .default('127.0.0.1'),
    'The address on which Sluice listens',
  ),
  SLUICE_PORT: setting(
    z.coerce.number({ error: 'a port from 1 to 65535' }).int().min(1).max(65_535).default(8420),
    'The port on which it listens',
  ),
  SLUICE_PUBLIC_URL: setting(
    z
      .string({ error: 'an address with no path, such as https://sluice.example.com' })
      .regex(/^https?:\/\/[^/?#@]+\/?$/)
      .refine((url) => URL.canParse(url), 'a valid address')
      .optional(),
    'The address that people and agents use. Set it behind a proxy.',
    'From host and port',
  ),
  SLUICE_TRUSTED_PROXIES: setting(
    networks,
    'Address ranges of your [proxies](people.md#sign-ins-defences), with commas between them',
  ),
  SLUICE_TRUSTED_NETWORKS: setting(networks, 'Address ranges that count as public'),
  SLUICE_DRAIN_S: setting(seconds(20), 'How long a stop waits for calls in flight'),
  SLUICE_LOG_LEVEL: setting(
    z
      .enum(['debug', 'info', 'warn', 'error'], { error: 'debug, info, warn or error' })
      .default('info'),
    '`debug`, `info`, `warn` or `error`',
  ),
};

export const ORGANIZATION_SETTINGS = {
  SLUICE_CONFIG: setting(text, 'An [organization file](configuration.md) to apply at start'),
  SLUICE_FILES_ONLY: setting(off, '`1` lets only a file add connectors and approve tools'),
  SLUICE_ADMIN_TOKEN: setting(
    longSecret,
    "A bearer token with the owner's rights on `/api`; 32 characters or more",
  ),
  SLUICE_CLIENT_TOKEN_S: setting(
    seconds(3_600),
    'How long the access token of a [client](sign-in-for-clients.md) lives',
  ),
  SLUICE_RETENTION_DAYS: setting(
    z.coerce
      .number({ error: 'a whole number of days up to 36500, or 0 to keep calls for ever' })
      .int()
      .min(0)
      .max(36_500)
      .default(0),
    'How long [calls are kept](audit.md#retention); `0` is for ever',
  ),
};

export const APPROVAL_SETTINGS = {
  SLUICE_APPROVAL_EXPIRY_S: setting(seconds(24 * 3_600), 'How long a request waits for a decision'),
  SLUICE_APPROVAL_REMINDER_S: setting(
    seconds(3_600),
    'How long before the expiry a [reminder](notices.md) is sent',
  ),
  SLUICE_APPROVAL_COLLECT_S: setting(
    seconds(15 * 60),
    'How long the same call, sent again, collects an undelivered outcome',
  ),
  SLUICE_APPROVALS_PER_AGENT: setting(
    z.coerce
      .number({ error: 'a whole number from 1 to 100000' })
      .int()
      .min(1)
      .max(100_000)
      .default(1_000),
    'How many requests one agent may have pending',
  ),
  SLUICE_REPAIR_EVERY_S: setting(
    seconds(15),
    'How often signals lost on the way to Temporal are sent again',
  ),
};
