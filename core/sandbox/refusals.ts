import { isEgressEntry } from '../connectors/egress-entry.ts';
import { allowList, directRoutes } from './egress/routes.ts';
import type { Refusal } from './model.ts';

/** @returns what to declare so that it is let through, if anything would do */
export function entryAllowing({ host, port, reason }: Refusal): string | undefined {
  const entry = port === undefined || port === 80 || port === 443 ? host : `${host}:${port}`;
  return reason === 'undeclared' && isEgressEntry(entry) ? entry : undefined;
}

/** Those that have not been allowed since, newest first. */
export function standingRefusals(refusals: Refusal[], egress: string[]): Refusal[] {
  const isDeclared = allowList(egress);
  const resolves = new Set(directRoutes(egress).map(({ host }) => host));
  return refusals
    .filter(({ host, port, reason }) => {
      if (reason === 'forbidden_address') return true;
      return port === undefined ? !resolves.has(host) : !isDeclared({ host, port });
    })
    .toReversed();
}
