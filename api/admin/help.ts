import { helpFor, peopleWhoHold } from '../../core/calls/help.ts';
import { holdsOver } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import type * as contract from '../contract/help.ts';
import type { Handlers } from './handler.ts';

const MOST_NAMED = 5;

export const helpHandlers: Handlers<typeof contract.helpRoutes> = {
  'GET /api/requests/{id}/help': async ({ params, principal, services }) => {
    const record = await services.records.get(params.id);
    if (!record || !holdsOver(principal, 'requests.read', record))
      throw Problem.notFound('request', params.id);
    const { advice = null, ask } = helpFor(record.errorCode) ?? {};
    const people = ask ? peopleWhoHold(services.organization.snapshot, ask, record) : [];
    return {
      advice,
      people: people
        .filter(({ id }) => id !== principal.id)
        .slice(0, MOST_NAMED)
        .map(({ id, name, email }) => ({ id, name, email })),
      viewer_can_help: ask !== undefined && holdsOver(principal, ask, record),
    };
  },
};
