import { declareTools } from '../../core/config/declare.ts';
import { exportOrganization } from '../../core/config/export.ts';
import { jsonSchema } from '../../core/config/schema.ts';
import { governanceOf } from '../../core/organization/governance.ts';
import { holds } from '../../core/people/model.ts';
import type * as contract from '../contract/config.ts';
import type { Handlers } from './handler.ts';

let schema: Record<string, unknown> | undefined;

export const configHandlers: Handlers<typeof contract.configRoutes> = {
  'GET /api/config/status': async ({ principal, services }) => {
    if (!holds(principal, 'organization.settings.manage'))
      return { available: false, message: 'Gateway status unavailable' };
    const { organization, presence, settings } = services;
    const processes = await presence.alive();
    await organization.catchUp();
    const { appliedFile: file } = governanceOf(organization.snapshot);
    return {
      available: true,
      revision: organization.snapshot.revision,
      files_only: settings.filesOnly,
      file: file
        ? { name: file.name, sha256: file.sha256, applied_at: file.at, revision: file.revision }
        : null,
      processes: processes
        .toSorted((a, b) => (a._id < b._id ? -1 : 1))
        .map(({ _id, role, host, revision, seenAt }) => ({
          id: _id,
          role,
          host,
          revision,
          seen_at: seenAt.toISOString(),
        })),
    };
  },

  'GET /api/config/export': ({ query, services }) => ({
    yaml: exportOrganization(services.organization.snapshot, { takeOver: query.take_over }),
  }),

  'GET /api/config/schema.json': () => (schema ??= jsonSchema()),

  'POST /api/connectors/{name}/declare': ({ params, body, services }) =>
    declareTools(services.organization.snapshot, params.name, body.tools),
};
