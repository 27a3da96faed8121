import type { Context } from 'koa';
import { canonicalJson } from '../../core/json/canonical.ts';
import type { Principal } from '../../core/people/model.ts';
import { holdsAnywhere, isWithin, reachOf } from '../../core/people/permissions.ts';
import type { Services } from '../../core/services.ts';
import { eventText, KEEP_ALIVE, openEventStream } from '../event-stream.ts';
import { principalOf } from './principal.ts';

/** A burst of changes becomes one event. */
const GATHER_MS = 100;
const KEEP_ALIVE_MS = 20_000;
/** The browser reconnects by itself, and its session is then checked again. */
const STREAM_LIFETIME_MS = 5 * 60_000;

/** Tells a viewer when to read again. It ends as soon as their credential or their rights change. */
export function streamChanges(ctx: Context, services: Services, viewer: Principal): void {
  const { approvals, organization, stopping } = services;
  const { res: response } = ctx;
  ctx.respond = false;
  if (response.closed) return;
  const end = () => void response.end();
  const write = (text: string) => {
    if (!response.writableEnded) response.write(text);
  };
  const gathered = (name: string) => {
    let timer: NodeJS.Timeout | undefined;
    return () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        write(eventText(name, '{}'));
      }, GATHER_MS);
    };
  };

  const tellOfApprovals = gathered('approvals');
  const onApproval = (id?: string) =>
    void concerns(services, viewer, id).then((does) => does && tellOfApprovals(), end);

  const tellOfOrganization = gathered('organization');
  const rowsOfViewer = () => {
    const { people, apiTokensByPerson } = organization.snapshot;
    return canonicalJson([people.get(viewer.id) ?? null, apiTokensByPerson.all(viewer.id)]);
  };
  let checkedRows: string | undefined;
  const checkViewer = async () => {
    if (checkedRows === rowsOfViewer()) return;
    checkedRows = rowsOfViewer();
    const current = await principalOf(ctx, services);
    if (canonicalJson(current ?? null) !== canonicalJson(viewer)) end();
  };
  const onOrganization = () => void checkViewer().then(tellOfOrganization, end);

  openEventStream(response);
  write('retry: 1000\n\n');
  approvals.on('changed', onApproval);
  organization.on('changed', onOrganization);
  stopping.addEventListener('abort', end);
  const keepAlive = setInterval(write, KEEP_ALIVE_MS, KEEP_ALIVE);
  const lifetime = setTimeout(end, STREAM_LIFETIME_MS);
  checkViewer().catch(end);

  response.once('close', () => {
    approvals.off('changed', onApproval);
    organization.off('changed', onOrganization);
    stopping.removeEventListener('abort', end);
    clearInterval(keepAlive);
    clearTimeout(lifetime);
  });
}

/** @param id none if any approval may have changed */
async function concerns(services: Services, viewer: Principal, id?: string): Promise<boolean> {
  if (!holdsAnywhere(viewer, 'approvals.decide')) return false;
  const reach = reachOf(viewer, 'approvals.decide');
  if (reach === 'organization' || id === undefined) return true;
  const approval = await services.approvals.get(id);
  return approval !== null && isWithin(reach, approval.record);
}
