import type { z } from 'zod';
import { switchCapture } from '../../core/capture/capture.ts';
import { managesSettings } from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { isWithin, type Reach, reachOf } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import type { RecordFilter } from '../../core/records/filter.ts';
import type { CallRecord } from '../../core/records/model.ts';
import { recordView } from '../../core/records/view.ts';
import type { Services } from '../../core/services.ts';
import type * as contract from '../contract/requests.ts';
import { type Handlers, listOf } from './handler.ts';
import { sendCsv, sendJsonLines } from './requests-export.ts';

/** These reasons tell the state of a server or a tool, which the agent was not told either. */
const DIAGNOSTIC_CODE = /^(?:unknown_tool|upstream_\w+|approval_void)$/;

function requestView(viewer: Principal, record: CallRecord): z.output<typeof contract.request> {
  const hidesReason = DIAGNOSTIC_CODE.test(record.errorCode ?? '') && !managesSettings(viewer);
  return recordView(hidesReason ? { ...record, reason: undefined } : record);
}

export function filterOf(
  viewer: Principal,
  query: z.output<typeof contract.requestFilter>,
): RecordFilter {
  const { agent, team, connector, resource, outcome, since, until } = query;
  return {
    agent,
    team,
    connector,
    resource,
    outcome,
    errorCode: query.error_code,
    approvalId: query.approval_id,
    runId: query.run_id,
    since: since === undefined ? undefined : new Date(since),
    until: until === undefined ? undefined : new Date(until),
    reach: reachOf(viewer, 'requests.read'),
  };
}

async function* exported(
  { records }: Services,
  viewer: Principal,
  query: z.output<typeof contract.requestFilter>,
): AsyncGenerator<z.output<typeof contract.request>> {
  for await (const record of records.all(filterOf(viewer, query)))
    yield requestView(viewer, record);
}

async function findRecord({ records }: Services, reach: Reach, id: string): Promise<CallRecord> {
  const record = await records.get(id);
  if (!record || !isWithin(reach, record)) throw Problem.notFound('request', id);
  return record;
}

export const requestHandlers: Handlers<typeof contract.requestRoutes> = {
  'GET /api/requests': async ({ query, principal, services }) => {
    const page = await services.records.page(filterOf(principal, query), query);
    return listOf(
      page,
      page.items.map((record) => requestView(principal, record)),
    );
  },

  'GET /api/requests.jsonl': ({ ctx, query, principal, services }) =>
    sendJsonLines(ctx, exported(services, principal, query)),

  'GET /api/requests.csv': ({ ctx, query, principal, services }) =>
    sendCsv(ctx, exported(services, principal, query)),

  'GET /api/requests/{id}': async ({ params, principal, services }) =>
    requestView(
      principal,
      await findRecord(services, reachOf(principal, 'requests.read'), params.id),
    ),

  'GET /api/requests/{id}/content': async ({ params, principal, services }) => {
    const reach = reachOf(principal, 'requests.content.read');
    const content = await services.capture.read(await findRecord(services, reach, params.id));
    if (!content) {
      throw new Problem(
        404,
        'not_captured',
        'Nothing was kept of this call: capture was off, or the call was not dispatched.',
      );
    }
    const { result = null, error = null } = content;
    return { arguments: content.arguments, result, error };
  },

  'GET /api/capture': ({ services }) => ({ enabled: services.capture.isOn }),

  'PUT /api/capture': async ({ body, services }) => {
    await services.organization.change((draft) => switchCapture(draft, body.enabled));
    return body;
  },
};
