import type { Json } from '../json/value.ts';

/** From the most verbose. */
export const LOG_LEVELS = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

export function logLevelOf(value: Json | undefined): LogLevel | undefined {
  return LOG_LEVELS.find((level) => level === value);
}

/** Whether a listener at `threshold` wants a message of that level. With none, it wants nothing. */
export function isHeardAt(threshold: LogLevel | undefined, level: Json | undefined): boolean {
  const known = logLevelOf(level);
  return !!threshold && !!known && LOG_LEVELS.indexOf(known) >= LOG_LEVELS.indexOf(threshold);
}
