// Trying a server without saving anything.
import type { z } from 'zod';
import { checkTimeout } from '../../core/connectors/check.ts';
import { readConnectionForm } from '../../core/connectors/connection-form.ts';
import { readLocalPackageForm } from '../../core/connectors/local.ts';
import { type Probe, probe } from '../../core/connectors/probe.ts';
import { findOffer } from '../../core/oauth/begin.ts';
import type { Trust } from '../../core/outbound/address.ts';
import { tryOnWorker, type Watcher } from '../../core/sandbox/trial.ts';
import type { Services } from '../../core/services.ts';
import type { connectorRoutes } from '../contract/connectors.ts';
import type { ServerForm } from './connector-forms.ts';
import { errorView } from './connector-views.ts';
import { offerView } from './oauth-views.ts';
import { testedToolView } from './tool-views.ts';

type Result = z.output<(typeof connectorRoutes)['POST /api/connectors/test']['reply']>;

export async function testConnection(
  services: Services,
  { remote, local }: ServerForm,
  seconds: number,
  watcher: Watcher,
  trust: Trust = 'admin',
): Promise<Result> {
  if (local) {
    const target = readLocalPackageForm('test', local);
    return resultOf(await tryOnWorker(services, target, { ...watcher, timeoutSeconds: seconds }));
  }
  const target = readConnectionForm('test', remote, trust);
  const timeoutSeconds = checkTimeout(seconds);
  if (remote.auth === 'oauth') {
    const { offer, error } = await findOffer(services, target, timeoutSeconds);
    if (error) return { ok: false, error: errorView(error) };
    const message = 'The server offers OAuth, and lists its tools once it is authorized.';
    return {
      ok: false,
      error: { code: 'unauthorized', message, suggests_oauth: true },
      oauth: await offerView(services, offer),
    };
  }

  return resultOf(await probe(services.credentials, target, { timeoutSeconds, everything: true }));
}

function resultOf(found: Probe): Result {
  if (!found.ok) return { ok: false, error: errorView(found.error) };
  const { server, protocol, transport, instructions = null } = found.discovery;
  return {
    ok: true,
    server,
    protocol,
    transport,
    instructions,
    capabilities: found.capabilities,
    tools: found.tools.map(testedToolView),
    resources: found.resources,
    resource_templates: found.resourceTemplates,
    prompts: found.prompts,
  };
}
