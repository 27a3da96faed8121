import type { z } from 'zod';
import { checkConnector, checkTimeout } from '../../core/connectors/check.ts';
import { readConnectionForm } from '../../core/connectors/connection-form.ts';
import { createConnector, deleteConnector, editConnector } from '../../core/connectors/manage.ts';
import type { Scope } from '../../core/connectors/model.ts';
import { probe } from '../../core/connectors/probe.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { editable } from '../../core/organization/names.ts';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import { toolId } from '../../core/tools/model.ts';
import { type Review, reviewTool } from '../../core/tools/review.ts';
import type * as contract from '../contract/connectors.ts';
import { connectorView, errorView } from './connector-views.ts';
import { given, type Handlers } from './handler.ts';
import { definitionOf, testedToolView, toolView } from './tool-views.ts';

function scopeOf(
  { scope, team }: { scope: Scope['kind']; team?: string },
  principal: Principal,
): Scope {
  if ((scope === 'team') !== (team !== undefined))
    throw Problem.invalid('Give a team when the scope is "team", and only then.');
  if (team !== undefined) return { kind: 'team', team };
  return scope === 'personal'
    ? { kind: 'personal', owner: principal.id }
    : { kind: 'organization' };
}

function reviewOf({
  action_type: actionType,
  hash,
  classification,
  approval,
}: z.output<typeof contract.review>): Review {
  return { actionType, hash, classification, approval };
}

export const connectorHandlers: Handlers<typeof contract.connectorRoutes> = {
  'POST /api/connectors/test': async ({ body, services }) => {
    const found = await probe(services.credentials, readConnectionForm('test', body, 'admin'), {
      timeoutSeconds: checkTimeout(body.timeout_s),
      everything: true,
    });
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
  },

  'POST /api/connectors': async ({ body, principal, services }) => {
    if (!body.accept_risk) {
      throw new Problem(
        400,
        'risk_not_accepted',
        'Nobody has vetted this server. Send accept_risk: true to connect it all the same.',
      );
    }
    await createConnector(services, {
      name: body.name,
      form: body,
      trust: 'admin',
      scope: scopeOf(body, principal),
      timeoutSeconds: body.timeout_s,
      tools: body.tools?.map((tick) =>
        typeof tick === 'string' ? { name: tick } : { name: tick.name, ...reviewOf(tick) },
      ),
    });
    return connectorView(services, body.name);
  },

  'GET /api/connectors/{name}': ({ params, services }) => connectorView(services, params.name),

  'PATCH /api/connectors/{name}': async ({ params, body, services }) => {
    const {
      enabled,
      timeout_s: timeoutSeconds,
      instructions_hash: instructionsHash,
      ...form
    } = body;
    await editConnector(services, params.name, {
      enabled,
      timeoutSeconds,
      instructionsHash,
      form: given(form),
      trust: 'admin',
    });
    return connectorView(services, params.name);
  },

  'DELETE /api/connectors/{name}': ({ params, services }) => deleteConnector(services, params.name),

  'POST /api/connectors/{name}/check': async ({ params, services }) => {
    await checkConnector(services, params.name);
    return connectorView(services, params.name);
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
