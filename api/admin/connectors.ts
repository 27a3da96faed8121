import { readIconUpload } from '../../core/catalog/icons.ts';
import { checkConnector } from '../../core/connectors/check.ts';
import { createLocalConnector } from '../../core/connectors/local-create.ts';
import {
  type CreatedConnector,
  createConnector,
  deleteConnector,
  editConnector,
} from '../../core/connectors/manage.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { editable } from '../../core/organization/names.ts';
import {
  adminsOnly,
  checkAddition,
  checkReview,
  isLaterChange,
  managedConnector,
  managesSettings,
  trustOf,
} from '../../core/people/connectors.ts';
import { Problem } from '../../core/problem.ts';
import type { Listing } from '../../core/tools/listing.ts';
import { type Tool, toolId } from '../../core/tools/model.ts';
import { approveTicked, reviewTool } from '../../core/tools/review.ts';
import { compareNames } from '../../core/words.ts';
import type * as contract from '../contract/connectors.ts';
import { oauthOf, reviewOf, scopeOf, serverOf, ticksOf } from './connector-forms.ts';
import { editFor, serverFor } from './connector-rights.ts';
import { testConnection } from './connector-test.ts';
import { connectorView } from './connector-views.ts';
import { given, type Handlers } from './handler.ts';
import { localEditOf, watcherOf } from './sandbox.ts';
import { definitionOf, testedToolView, toolView } from './tool-views.ts';

function undecided(tools: Tool[]): Listing[] {
  return tools
    .flatMap(({ name, discovered, declaration, disabled }) =>
      discovered && !declaration && !disabled ? { name, discovered } : [],
    )
    .toSorted((a, b) => compareNames(a.name, b.name));
}

export const connectorHandlers: Handlers<typeof contract.connectorRoutes> = {
  'POST /api/connectors/test': ({ body, principal, services, ctx }) =>
    testConnection(
      services,
      serverFor(principal, serverOf(body)),
      body.timeout_s,
      watcherOf(ctx, body),
      trustOf(principal),
    ),

  'POST /api/connectors': async ({ body, principal, services, ctx }) => {
    const { remote, local } = serverFor(principal, serverOf(body));
    const tools = ticksOf(body.tools);
    checkAddition(services.organization.snapshot, principal, { ...body, url: remote?.url, tools });
    if (!body.accept_risk && !(remote && (await services.catalog.lists(remote.url)))) {
      throw new Problem(
        400,
        'risk_not_accepted',
        'Nobody has vetted this server. Send accept_risk: true to connect it all the same.',
      );
    }
    if (body.allows?.length && !managesSettings(principal)) throw adminsOnly('set allows');
    const icon = body.icon_data ? await readIconUpload(body.icon_data) : undefined;
    const { name, timeout_s: timeoutSeconds, allows } = body;
    const common = { name, timeoutSeconds, allows, scope: scopeOf(body, principal) };
    const { authorizeUrl }: CreatedConnector = local
      ? await createLocalConnector(services, {
          ...common,
          ...watcherOf(ctx, body),
          form: local,
          choose: () => tools,
        })
      : await createConnector(services, {
          ...common,
          form: remote,
          trust: trustOf(principal),
          tools,
          person: principal.id,
        });
    if (icon) await services.catalog.setIcon(name, icon);
    return { ...(await connectorView(services, name)), authorize_url: authorizeUrl };
  },

  'GET /api/connectors/{name}': ({ params, principal, services }) =>
    connectorView(
      services,
      managedConnector(services.organization.snapshot, principal, params.name).id,
    ),

  'PATCH /api/connectors/{name}': async ({ params, body, principal, services }) => {
    const {
      enabled,
      timeout_s: timeoutSeconds,
      instructions_hash: instructionsHash,
      url_secrets: urlSecrets,
      own_accounts: ownAccounts,
      oauth,
      allows,
      stdio,
      ...form
    } = editFor(services.organization.snapshot, principal, params.name, body);
    await editConnector(services, params.name, {
      enabled,
      timeoutSeconds,
      allows,
      instructionsHash,
      form: given({ ...form, urlSecrets, ownAccounts, oauth: oauthOf(oauth) }),
      stdio: stdio && localEditOf(stdio),
      trust: trustOf(principal),
    });
    return connectorView(services, params.name);
  },

  'DELETE /api/connectors/{name}': ({ params, principal, services }) =>
    deleteConnector(
      services,
      managedConnector(services.organization.snapshot, principal, params.name).id,
    ),

  'POST /api/connectors/{name}/check': async ({ params, principal, services }) => {
    managedConnector(services.organization.snapshot, principal, params.name);
    await checkConnector(services, params.name);
    return connectorView(services, params.name);
  },

  'GET /api/connectors/{name}/review': ({ params, principal, services }) => {
    const { snapshot } = services.organization;
    const { id } = managedConnector(snapshot, principal, params.name);
    return { tools: undecided(snapshot.toolsByConnector.all(id)).map(testedToolView) };
  },

  'POST /api/connectors/{name}/review': async ({ params: { name }, body, principal, services }) => {
    await services.organization.change((draft) => {
      editable(managedConnector(draft.before, principal, name));
      const ticks = ticksOf(body.tools);
      const open = draft
        .toolsOf(name)
        .filter((tool) => managesSettings(principal) || !isLaterChange(tool));
      for (const tick of ticks ?? [])
        checkReview(principal, draft.get('tools', toolId(name, tick.name)), {
          ...tick,
          state: 'approved',
        });
      approveTicked(draft, name, undecided(open), ticks);
    });
    return connectorView(services, name);
  },

  'GET /api/connectors/{name}/tools/{tool}': ({ params, principal, services }) => {
    managedConnector(services.organization.snapshot, principal, params.name);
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

  'PATCH /api/connectors/{name}/tools/{tool}': async ({ params, body, principal, services }) => {
    await services.organization.change((draft) => {
      editable(managedConnector(draft.before, principal, params.name));
      const review = { ...reviewOf(body), state: body.state };
      checkReview(principal, draft.get('tools', toolId(params.name, params.tool)), review);
      reviewTool(draft, params.name, params.tool, review);
    });
    return connectorView(services, params.name);
  },
};
