import type { Services } from '../services.ts';

/** @returns why this process must not serve calls now, if it must not */
export function unreadiness({ recorder, organization }: Services): string | undefined {
  if (!recorder.isWritable) return 'Records could not be written to MongoDB.';
  if (!organization.isCurrent) return 'This process had not heard from MongoDB for 10 seconds.';
  return undefined;
}
