import type { Services } from '../../services.ts';
import type { Call } from '../call.ts';
import type { Ending } from '../ending.ts';
import { authenticate, checkReadiness } from './authenticate.ts';
import { checkAuthority, resolveTarget } from './resolve.ts';

/** For a step that has waited, while the caller may have lost its right or Sluice its records. */
export async function checkAgain(call: Call, services: Services): Promise<Ending | undefined> {
  for (const step of [checkReadiness, authenticate, resolveTarget, checkAuthority]) {
    const ending = await step(call, services);
    if (ending) return ending;
  }
  return undefined;
}
