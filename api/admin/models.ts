import type { z } from 'zod';
import { modelResource } from '../../core/access/resources.ts';
import { ModelError } from '../../core/models/error.ts';
import {
  createModel,
  deleteModel,
  editModel,
  keyFor,
  type ModelSettings,
  parseBaseUrl,
} from '../../core/models/manage.ts';
import type { LanguageModel } from '../../core/models/model.ts';
import { Provider } from '../../core/models/provider.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import { managesSettings } from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { maySeeTeam } from '../../core/people/permissions.ts';
import { pageOf } from '../../core/storage/paging.ts';
import type * as contract from '../contract/models.ts';
import { given, type Handlers, listOf } from './handler.ts';

function modelView(
  snapshot: Snapshot,
  principal: Principal,
  model: LanguageModel,
): z.output<typeof contract.model> {
  const resource = modelResource(model.id);
  return {
    id: model.id,
    resource,
    source: model.source,
    base_url: managesSettings(principal) ? model.baseUrl : null,
    upstream_model: model.upstreamModel,
    has_api_key: model.apiKey !== undefined,
    micros_per_million_tokens: model.microsPerMillionTokens ?? null,
    max_output_tokens: model.maxOutputTokens ?? null,
    teams: snapshot.teams
      .all()
      .flatMap((team) =>
        team.allowance.includes(resource) && maySeeTeam(principal, team.id) ? team.id : [],
      ),
    created_at: model.createdAt,
  };
}

function editOf(body: Partial<z.output<typeof contract.modelSettings>>): Partial<ModelSettings> {
  const { micros_per_million_tokens: prices, max_output_tokens: limit } = body;
  return {
    ...given({ baseUrl: body.base_url, upstreamModel: body.upstream_model, key: body.api_key }),
    ...(prices !== undefined && { microsPerMillionTokens: prices ?? undefined }),
    ...(limit !== undefined && { maxOutputTokens: limit ?? undefined }),
  };
}

export const modelHandlers: Handlers<typeof contract.modelRoutes> = {
  'GET /api/models': ({ query, principal, services: { organization } }) => {
    const page = pageOf(organization.snapshot.models.all(), query);
    return listOf(
      page,
      page.items.map((model) => modelView(organization.snapshot, principal, model)),
    );
  },

  'POST /api/models': async ({ body, principal, services: { organization, vault } }) => {
    const settings = {
      baseUrl: body.base_url,
      upstreamModel: body.upstream_model,
      ...editOf(body),
    };
    const model = await organization.change((draft) =>
      createModel(draft, vault, body.id, settings),
    );
    return modelView(organization.snapshot, principal, model);
  },

  'POST /api/models/test': async ({ body, services: { organization, outbound, vault } }) => {
    const { snapshot } = organization;
    const baseUrl = parseBaseUrl(body.base_url);
    const stored = snapshot.models.get(body.id ?? '');
    const key = keyFor(snapshot, vault, stored, { baseUrl, key: body.api_key });
    const startedAt = performance.now();
    try {
      const { reportsUsage } = await new Provider(outbound, baseUrl, key).test(body.upstream_model);
      const elapsed = Math.round(performance.now() - startedAt);
      return { ok: true, duration_ms: elapsed, reports_usage: reportsUsage };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return { ok: false, error: { status: error.status, message: error.message } };
    }
  },

  'GET /api/models/{id}': ({ params, principal, services: { organization } }) =>
    modelView(
      organization.snapshot,
      principal,
      rowOrNotFound(organization.snapshot, 'models', params.id),
    ),

  'PATCH /api/models/{id}': async ({
    params,
    body,
    principal,
    services: { organization, vault },
  }) => {
    const model = await organization.change((draft) =>
      editModel(draft, vault, params.id, editOf(body)),
    );
    return modelView(organization.snapshot, principal, model);
  },

  'DELETE /api/models/{id}': ({ params, services }) =>
    services.organization.change((draft) => deleteModel(draft, params.id)),
};
