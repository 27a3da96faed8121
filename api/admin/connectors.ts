import { readIconUpload } from '../../core/catalog/icons.ts';
import { checkConnector } from '../../core/connectors/check.ts';
import { createLocalConnector } from '../../core/connectors/local.ts';
import {
  type CreatedConnector,
  createConnector,
  deleteConnector,
  editConnector,
} from '../../core/connectors/manage.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { editable } from '../../core/organization/names.ts';
import { Problem } from '../../core/problem.ts';
import type { Listing } from '../../core/tools/listing.ts';
import { type Tool, toolId } from '../../core/tools/model.ts';
import { approveTicked, reviewTool } from '../../core/tools/review.ts';
import type * as contract from '../contract/connectors.ts';
import { oauthOf, reviewOf, scopeOf, serverOf, ticksOf } from './connector-forms.ts';
import { testConnection } from './connector-test.ts';
import { connectorView } from './connector-views.ts';
import { given, type Handlers } from './handler.ts';
import { definitionOf, testedToolView, toolView } from './tool-views.ts';

function undecided(tools: Tool[]): Listing[] {
  return tools
    .flatMap(({ name, discovered, declaration, disabled }) =>
      discovered && !declaration && !disabled ? { name, discovered } : [],
    )
    .toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

export const connectorHandlers: Handlers<typeof contract.connectorRoutes> = {
  'POST /api/connectors/test': ({ body, services }) =>
    testConnection(services, serverOf(body), body.timeout_s),

  'POST /api/connectors': async ({ body, principal, services }) => {
    const { remote, local } = serverOf(body);
    if (!body.accept_risk && !(remote && (await services.catalog.lists(remote.url)))) {
      throw new Problem(
        400,
        'risk_not_accepted',
        'Nobody has vetted this server. Send accept_risk: true to connect it all the same.',
      );
    }
    if (local && body.tools?.length)
      throw Problem.invalid("A local server's tools are reviewed once it has run.");
    const icon = body.icon_data ? await readIconUpload(body.icon_data) : undefined;
    const { name, timeout_s: timeoutSeconds } = body;
    const common = { name, timeoutSeconds, scope: scopeOf(body, principal) };
    const { authorizeUrl }: CreatedConnector = local
      ? await createLocalConnector(services, { ...common, form: local })
      : await createConnector(services, {
          ...common,
          form: remote,
          trust: 'admin',
          tools: ticksOf(body.tools),
          person: principal.id,
        });
    if (icon) await services.catalog.setIcon(name, icon);
    return { ...(await connectorView(services, name)), authorize_url: authorizeUrl };
  },

  'GET /api/connectors/{name}': ({ params, services }) => connectorView(services, params.name),

  'PATCH /api/connectors/{name}': async ({ params, body, services }) => {
    const {
      enabled,
      timeout_s: timeoutSeconds,
      instructions_hash: instructionsHash,
      url_secrets: urlSecrets,
      oauth,
      ...form
    } = body;
    await editConnector(services, params.name, {
      enabled,
      timeoutSeconds,
      instructionsHash,
      form: given({ ...form, urlSecrets, oauth: oauthOf(oauth) }),
      trust: 'admin',
    });
    return connectorView(services, params.name);
  },

  'DELETE /api/connectors/{name}': ({ params, services }) => deleteConnector(services, params.name),

  'POST /api/connectors/{name}/check': async ({ params, services }) => {
    await checkConnector(services, params.name);
    return connectorView(services, params.name);
  },

  'GET /api/connectors/{name}/review': ({ params, services }) => {
    const { snapshot } = services.organization;
    const { id } = rowOrNotFound(snapshot, 'connectors', params.name);
    return { tools: undecided(snapshot.toolsByConnector.all(id)).map(testedToolView) };
  },

  'POST /api/connectors/{name}/review': async ({ params: { name }, body, services }) => {
    await services.organization.change((draft) => {
      editable(draft.require('connectors', name));
      approveTicked(draft, name, undecided(draft.toolsOf(name)), ticksOf(body.tools));
    });
    return connectorView(services, name);
  },

  'GET /api/connectors/{name}/tools/{tool}': ({ params, services }) => {
    const tool = rowOrNotFound(
      services.organization.snapshot,
      'tools',
      toolId(params.name, params.tool),
    );
    return {
      ...toolView(tool),
      declared_definition: definitionOf(tool.declaration),
      discovered_definition: definitionOf(tool.discovered),
    };
  },

  'PATCH /api/connectors/{name}/tools/{tool}': async ({ params, body, services }) => {
    await services.organization.change((draft) => {
      editable(draft.require('connectors', params.name));
      reviewTool(draft, params.name, params.tool, { ...reviewOf(body), state: body.state });
    });
    return connectorView(services, params.name);
  },
};
