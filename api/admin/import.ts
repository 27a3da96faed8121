import { parsePackageSpec } from '../../core/connectors/package-spec.ts';
import { applyImport } from '../../core/import/apply.ts';
import { installedFor } from '../../core/import/installed.ts';
import { previewImport, withVersions } from '../../core/import/preview.ts';
import { currentVersion } from '../../core/import/versions.ts';
import { Problem } from '../../core/problem.ts';
import type * as contract from '../contract/import.ts';
import type { Handlers } from './handler.ts';
import { previewView, resultView } from './import-views.ts';

const VERSION_WAIT_MS = 3_000;

export const importHandlers: Handlers<typeof contract.importRoutes> = {
  'POST /api/connectors/import/preview': async ({ body, services }) => {
    const entries = previewImport(body.text, installedFor(services, { kind: 'organization' }));
    const { offline } = services.settings;
    const looksUp = body.look_up_versions ?? !offline;
    return previewView(looksUp ? await withVersions(entries, VERSION_WAIT_MS) : entries, offline);
  },

  'POST /api/connectors/import/version': async ({ body }) => {
    const spec = parsePackageSpec(body.runner, body.package);
    if (!spec) throw Problem.invalid('The package must be a name from the registry.');
    return { version: spec.version ?? (await currentVersion(body.runner, spec)) };
  },

  'POST /api/connectors/import': async ({ body, principal, services }) => {
    if (!body.accept_risk) {
      throw new Problem(
        400,
        'risk_not_accepted',
        'Nobody has vetted these servers. Send accept_risk: true to import them all the same.',
      );
    }
    const results = await applyImport(services, {
      text: body.text,
      choices: body.entries,
      scope: body.team === undefined ? { kind: 'organization' } : { kind: 'team', team: body.team },
      person: principal.id,
    });
    return { results: results.map(resultView) };
  },
};
