import type { Connector } from '../api/types.ts';

/** Whether its tools have come with an authorization, and nobody has decided on any of them. */
export function awaitsFirstReview({ auth, source, tools }: Connector): boolean {
  return (
    auth === 'oauth' &&
    source === 'console' &&
    tools.some(({ state }) => state === 'undeclared') &&
    tools.every(({ state }) => state === 'undeclared' || state === 'invalid')
  );
}
