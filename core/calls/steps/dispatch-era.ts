// A server may restart as a release that speaks another era. Only a check finds out which.
import { LRUCache } from 'lru-cache';
import { checkSoon } from '../../checks/check-soon.ts';
import { RPC_CODE, type RpcError } from '../../protocol/messages.ts';
import type { Services } from '../../services.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import type { Call } from '../call.ts';

/** By connector uid. A tool's own error may read the same, and must not cause a check at each call. */
const lately = new LRUCache<string, true>({ max: 10_000, ttl: 10_000 });

export function checkIfMisunderstood(
  { target: { connector } }: Call,
  services: Services,
  fault: UpstreamFailure | RpcError,
): void {
  if (!suggestsOtherEra(fault) || lately.has(connector.uid)) return;
  lately.set(connector.uid, true);
  checkSoon(services, connector.id);
}

function suggestsOtherEra(fault: UpstreamFailure | RpcError): boolean {
  if (fault instanceof UpstreamFailure)
    return !fault.mayHaveRun && (fault.kind === 'protocol' || fault.kind === 'not_mcp');
  return (
    fault.code === RPC_CODE.unsupportedVersion ||
    /session.?id|not initialized|protocol.?version/i.test(fault.message)
  );
}
