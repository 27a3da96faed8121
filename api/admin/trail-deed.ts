// Puts every request that may write into the trail, so that no route has to remember to.
import type { RouterContext } from '@koa/router';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import type { Actor } from '../../core/trail/model.ts';
import type { Deed } from '../../core/trail/trail.ts';
import { clientAddress } from '../client-address.ts';
import type { Route } from '../contract/route.ts';
import { actorOf } from './principal.ts';
import { TRAIL_TITLES } from './trail-titles.ts';

const MAX_TARGET_LENGTH = 200;
const STRANGER: Actor = { via: 'stranger', name: 'Not signed in' };

interface Request {
  ctx: RouterContext;
  services: Services;
  key: string;
  route: Route;
  principal: Principal | undefined;
}

export function inTrail<Result>(
  request: Request,
  provided: Deed['provided'],
  work: () => Promise<Result>,
): Promise<Result> {
  const { ctx, services, key, route, principal } = request;
  const address = clientAddress(ctx.req, services.settings);
  const deed = {
    actor: { ...(principal ? actorOf(principal) : STRANGER), address },
    action: key,
    summary: TRAIL_TITLES[key] ?? route.summary,
    target: Object.values(ctx.params).join('/').slice(0, MAX_TARGET_LENGTH) || undefined,
    provided,
  };
  // Anyone can call an open route, so it leaves an entry only by changing something.
  const isWrite = !key.startsWith('GET ') && !route.changesNothing && route.access !== 'open';
  return isWrite ? services.trail.record(deed, work) : services.trail.attribute(deed, work);
}

export async function recordingForbidden<Result>(
  { ctx, services, key, route, principal }: Request,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (principal && route.access !== 'open' && error instanceof Problem && error.status === 403) {
      services.trail.refuse({
        what: 'permission',
        reason: error.message,
        target: key,
        actor: actorOf(principal),
        address: clientAddress(ctx.req, services.settings),
      });
    }
    throw error;
  }
}
