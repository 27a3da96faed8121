// Trying a server without saving anything.
import type { z } from 'zod';
import { checkTimeout } from '../../core/connectors/check.ts';
import { readConnectionForm } from '../../core/connectors/connection-form.ts';
import { NO_SANDBOX } from '../../core/connectors/credentials.ts';
import { readLocalPackageForm } from '../../core/connectors/local.ts';
import { probe } from '../../core/connectors/probe.ts';
import { findOffer } from '../../core/oauth/begin.ts';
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
): Promise<Result> {
  if (local) {
    // A package that could not be stored is refused for its own fault.
    readLocalPackageForm('test', local);
    return {
      ok: false,
      error: { code: 'unreachable', message: NO_SANDBOX, suggests_oauth: false },
    };
  }
  const target = readConnectionForm('test', remote, 'admin');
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

  const found = await probe(services.credentials, target, { timeoutSeconds, everything: true });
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
