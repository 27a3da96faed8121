import pLimit from 'p-limit';
import { checkConnector } from '../connectors/check.ts';
import type { Connector } from '../connectors/model.ts';
import type { Probe } from '../connectors/probe.ts';
import type { Draft } from '../organization/draft.ts';
import type { Services } from '../services.ts';
import { operator } from '../trail/model.ts';
import type { Deed } from '../trail/trail.ts';
import { type Change, changesOf } from './changes.ts';
import type { OrganizationFile } from './file.ts';
import { planFile } from './plan.ts';

export const CHECKS_AT_ONCE = 32;

export interface Applied {
  revision: number;
  changes: Change[];
  warnings: string[];
  /** The connectors whose servers should now be asked for their tools. */
  toCheck: string[];
}

/** Swaps the file in as one revision, or throws and changes nothing. */
export async function applyFile(services: Services, file: OrganizationFile): Promise<Applied> {
  const { organization, vault, health, trail } = services;
  const { gone, ...applied } = await trail.attribute(deedOf(file), () =>
    organization.change(
      (draft) => {
        const { warnings } = planFile(draft, vault, file);
        return {
          revision: draft.before.revision + Math.min(draft.writes.length, 1),
          changes: changesOf(draft),
          warnings,
          toCheck: connectorsToCheck(draft, file),
          gone: serversGone(draft),
        };
      },
      { by: 'file' },
    ),
  );
  await Promise.all(gone.map((connector) => health.forget(connector)));
  return applied;
}

/** A check that fails is told to `onChecked`, and takes nothing else down. */
export async function checkConnectors(
  services: Services,
  names: string[],
  onChecked: (name: string, probe: Probe) => void,
): Promise<void> {
  await pLimit(CHECKS_AT_ONCE).map(names, async (name) => {
    try {
      onChecked(name, await checkConnector(services, name));
    } catch (error) {
      services.log.warn({ err: error, connector: name }, 'A connector could not be checked');
    }
  });
}

function deedOf({ name }: OrganizationFile): Deed {
  return {
    actor: operator('file'),
    action: 'apply file',
    summary: "Applied the organization's file",
    target: name,
  };
}

function connectorsToCheck(draft: Draft, { declared }: OrganizationFile): string[] {
  const touched = new Set(
    draft.writes.map(({ id, kind, row }) => {
      if (kind === 'connectors') return id;
      return row && 'connector' in row ? row.connector : undefined;
    }),
  );
  return declared.connectors
    .flatMap(({ id }) => draft.get('connectors', id) ?? [])
    .filter(({ source, enabled }) => source === 'file' && enabled)
    .filter(({ id, discovery }) => touched.has(id) || !discovery)
    .map(({ id }) => id);
}

function serversGone(draft: Draft): Connector[] {
  return draft.before.connectors
    .all()
    .filter(({ id, uid }) => draft.get('connectors', id)?.uid !== uid);
}
