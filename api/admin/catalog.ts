import { readIconUpload } from '../../core/catalog/icons.ts';
import { addressOf, freeName, installItem, tryItem } from '../../core/catalog/install.ts';
import { cardOf } from '../../core/catalog/listing.ts';
import { SECTIONS, SYNCED_SOURCES } from '../../core/catalog/model.ts';
import type { Connector } from '../../core/connectors/model.ts';
import {
  checkAddition,
  managedConnector,
  managesConnector,
  managesSettings,
  maySeeConnector,
} from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { findPage, pageOf } from '../../core/storage/paging.ts';
import type * as contract from '../contract/catalog.ts';
import { cardViewer, recipeView, sourcesView } from './catalog-views.ts';
import { oauthOf, scopeOf, ticksOf } from './connector-forms.ts';
import { connectorView, errorView, summaryView } from './connector-views.ts';
import { type Handlers, listByPosition, listOf } from './handler.ts';
import { sendIcon } from './icon-reply.ts';
import { watcherOf } from './sandbox.ts';
import { testedToolView } from './tool-views.ts';

const A_DAY_SECONDS = 86_400;
const NO_DIAGNOSTICS = {
  error: null,
  discovered_at: null,
  status: null,
  waits_for: null,
  server: null,
  tools_to_review: 0,
};

function visibleConnectors({ organization }: Services, principal: Principal): Connector[] {
  return organization.snapshot.connectors.all().filter((one) => maySeeConnector(principal, one));
}

export const catalogHandlers: Handlers<typeof contract.catalogRoutes> = {
  'GET /api/connectors': async ({ query, principal, services }) => {
    const visible = visibleConnectors(services, principal);
    const page = pageOf(visible, query);
    const [health, listing] = await Promise.all([
      services.health.of(page.items),
      services.catalog.listing(),
    ]);
    const viewOf = cardViewer(listing, visible);
    const items = page.items.map((connector) => ({
      ...summaryView(services.organization.snapshot, connector, health.get(connector.uid)),
      ...(!managesConnector(principal, connector) && NO_DIAGNOSTICS),
      icon: `connector:${connector.id}`,
      catalog_id: listing.behind(connector)?.id ?? null,
    }));
    const sections = listing.sections().map(({ id, cards }) => ({
      id,
      title: SECTIONS[id],
      total: cards.length,
      items: cards.slice(0, query.per_section).map(viewOf),
    }));
    return { ...listOf(page, items), sections };
  },

  'GET /api/connectors/icon': async ({ query: { key }, principal, services, ctx }) => {
    const { catalog } = services;
    const connector = visibleConnectors(services, principal).find(
      ({ id }) => key === `connector:${id}`,
    );
    if (connector) return sendIcon(ctx, await catalog.iconOfConnector(connector), 0);
    const card = (await catalog.listing()).get(key.replace(/^item:/, ''));
    if (!card) throw Problem.notFound('icon', key);
    sendIcon(ctx, await catalog.iconOfItem(card), A_DAY_SECONDS);
  },

  'PUT /api/connectors/{name}/icon': async ({ params, body, principal, services }) => {
    const { id } = managedConnector(services.organization.snapshot, principal, params.name);
    return services.catalog.setIcon(id, await readIconUpload(body.icon_data));
  },

  'DELETE /api/connectors/{name}/icon': ({ params, principal, services }) => {
    const { id } = managedConnector(services.organization.snapshot, principal, params.name);
    return services.catalog.setIcon(id, undefined);
  },

  'GET /api/catalog': async ({ query, principal, services }) => {
    const listing = await services.catalog.listing();
    const found = listing.search({ text: query.q, section: query.section, way: query.way });
    return listByPosition(
      found,
      query,
      cardViewer(listing, visibleConnectors(services, principal)),
    );
  },

  'GET /api/catalog/sources': async ({ principal, services }) => {
    const view = await sourcesView(services.catalog);
    if (managesSettings(principal)) return view;
    const sources = view.sources.map((source) => ({ ...source, address: null, failure: null }));
    return { ...view, sources };
  },

  'GET /api/catalog/sources/{name}/left-out': async ({ params, query, services }) => {
    const source = SYNCED_SOURCES.find((name) => name === params.name);
    if (!source) throw Problem.notFound('synced source', params.name);
    const { store } = services.catalog;
    const { live } = await store.stateOf(source);
    const reason = query.reason && { 'leftOut.reason': query.reason };
    const filter = { generation: live?.id ?? '', state: 'left_out', ...reason } as const;
    const page = await findPage(store.entries, filter, query);
    return listOf(
      page,
      page.items.flatMap(({ name, version = null, leftOut }) =>
        leftOut ? { name, version, reason: leftOut.reason, detail: leftOut.detail ?? null } : [],
      ),
    );
  },

  'POST /api/catalog/sync': async ({ services }) => {
    await services.catalog.sync.request();
    return sourcesView(services.catalog);
  },

  'GET /api/catalog/items/{id}': async ({ params, principal, services }) => {
    const item = await services.catalog.item(params.id);
    const listing = await services.catalog.listing();
    return {
      ...cardViewer(listing, visibleConnectors(services, principal))(cardOf(item)),
      suggested_name: freeName(services, item),
      needs_first: item.needsFirst ?? null,
      recipes: item.recipes.map(recipeView),
    };
  },

  'POST /api/catalog/items/{id}/test': async ({ params, body, principal, services, ctx }) => {
    const item = await services.catalog.item(params.id);
    if (!managesSettings(principal)) {
      const url = addressOf(item, body);
      checkAddition(services.organization.snapshot, principal, { scope: 'personal', url });
    }
    const found = await tryItem(
      services,
      item,
      { ...body, ...watcherOf(ctx, body) },
      body.timeout_s,
    );
    return found.ok
      ? {
          ok: true,
          tools: found.tools.map(testedToolView),
          instructions: found.discovery.instructions ?? null,
        }
      : { ok: false, error: errorView(found.error) };
  },

  'POST /api/catalog/items/{id}/install': async ({ params, body, principal, services, ctx }) => {
    const { name, way, values, egress, oauth } = body;
    const item = await services.catalog.item(params.id);
    const tools = ticksOf(body.tools);
    if (!managesSettings(principal)) {
      const addition = { scope: body.scope, url: addressOf(item, body), tools };
      checkAddition(services.organization.snapshot, principal, addition);
    }
    const created = await installItem(services, item, {
      name,
      way,
      values,
      egress,
      ...watcherOf(ctx, body),
      oauth: oauthOf(oauth),
      ownAccounts: body.own_accounts,
      scope: scopeOf(body, principal),
      timeoutSeconds: body.timeout_s,
      tools,
      person: principal.id,
    });
    const view = await connectorView(services, created.id);
    return { ...view, authorize_url: created.authorizeUrl };
  },
};
