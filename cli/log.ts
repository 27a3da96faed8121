import { hostname } from 'node:os';
import { type Logger, pino } from 'pino';
import type { Settings } from './settings.ts';

/** JSON lines on stderr, which leaves stdout to what a command prints. */
export function createLog(settings: Settings): Logger {
  return pino(
    {
      level: settings.SLUICE_LOG_LEVEL,
      base: { pid: process.pid, host: hostname() },
      formatters: { level: (level) => ({ level }) },
      // An error's other fields can hold the request or the document that caused it.
      serializers: {
        err: (error: unknown) =>
          error instanceof Error
            ? { type: error.name, message: error.message, stack: error.stack }
            : undefined,
      },
    },
    process.stderr,
  );
}
