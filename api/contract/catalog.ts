import { z } from 'zod';
import {
  CATALOG_SOURCES,
  type Reason,
  REASONS,
  type Section,
  SECTIONS,
  WAYS,
} from '../../core/catalog/model.ts';
import { connector, connectorRoutes, connectorSummary, testedTool } from './connectors.ts';
import { oauthForm } from './oauth.ts';
import { pageQuery, pageSchema, positionQuery, type RouteTable, timestamp } from './route.ts';

const way = z.enum(WAYS);
const section = z.enum(Object.keys(SECTIONS) as Section[]);
const reason = z.enum(Object.keys(REASONS) as Reason[]);
const iconKey = z.string().describe('The key for `GET /api/connectors/icon`');

export const card = z
  .object({
    id: z.string(),
    source: z.enum(CATALOG_SOURCES),
    title: z.string(),
    description: z.string(),
    section,
    publisher: z.string().nullable(),
    stars: z.int().nullable(),
    license: z.string().nullable(),
    repository: z.string().nullable(),
    icon: iconKey.nullable(),
    ways: z.array(way).describe('The simplest first'),
    installed_as: z.array(z.string()),
  })
  .meta({ id: 'CatalogCard' });

const fields = z.array(
  z.object({
    name: z.string(),
    description: z.string().nullable(),
    required: z.boolean(),
    secret: z.boolean(),
    default: z.string().nullable(),
    choices: z.array(z.string()).nullable(),
  }),
);

export const recipe = z.discriminatedUnion('way', [
  z.object({
    way: way.exclude(['package', 'container']),
    fields,
    url: z.string().describe('A field stands in it as `{name}`'),
    headers: z.array(z.object({ name: z.string(), value: z.string() })),
    own_app: z.boolean(),
  }),
  z.object({
    way: z.literal('package'),
    fields,
    runner: z.enum(['npx', 'uvx']),
    package: z.string(),
    args: z.array(z.string()),
  }),
  z.object({
    way: z.literal('container'),
    fields,
    image: z.string(),
    hosts: z.array(z.string()).nullable().describe('Null when the entry does not say'),
    needs_host_folders: z.boolean(),
    needs_engine_socket: z.boolean(),
    unavailable: z.string().nullable().describe('Why it cannot be installed'),
  }),
]);

export const source = z
  .object({
    name: z.enum(CATALOG_SOURCES),
    status: z.enum(['built_in', 'off', 'offline', 'waiting', 'syncing', 'synced', 'failed']),
    address: z.string().nullable(),
    synced_at: timestamp.nullable(),
    listed: z.int(),
    left_out: z.array(z.object({ reason, label: z.string(), count: z.int() })),
    progress: z.object({ read: z.int(), to_probe: z.int() }).nullable(),
    failure: z.object({ at: timestamp, message: z.string() }).nullable(),
  })
  .meta({ id: 'CatalogSource' });

const sources = z.object({ offline: z.boolean(), sources: z.array(source) });

const test = connectorRoutes['POST /api/connectors/test'];
const create = connectorRoutes['POST /api/connectors'];
const { name, scope, team, tools, timeout_s } = create.body.shape;

const choice = z.strictObject({
  way: way.optional().describe('Left out, the simplest'),
  values: z.record(z.string().max(200), z.string().max(8_192)).default({}),
  egress: z.array(z.string()).default([]).describe('Further hosts that a local server may reach'),
  progress_id: create.body.shape.progress_id,
});

const READ = 'catalog.read';
const MANAGE = 'organization.settings.manage';

export const catalogRoutes = {
  'GET /api/connectors': {
    summary: 'List installed connectors, and the first items of each section of the catalog',
    access: READ,
    query: pageQuery.extend({
      per_section: z.coerce.number<number>().int().min(0).max(100).default(12),
    }),
    reply: pageSchema(
      connectorSummary.extend({
        status: connectorSummary.shape.status.nullable().describe('Null unless you manage it'),
        icon: iconKey,
        catalog_id: z.string().nullable().describe('Null for a custom connector'),
      }),
    ).extend({
      sections: z.array(
        z.object({ id: section, title: z.string(), total: z.int(), items: z.array(card) }),
      ),
    }),
  },
  'GET /api/connectors/icon': {
    summary: 'Serve the icon of a connector or a catalog item; 204 if it has none',
    access: READ,
    query: z.object({ key: z.string().max(200) }),
    streams: 'image/*',
  },
  'PUT /api/connectors/{name}/icon': {
    summary: "Upload a connector's icon",
    access: 'connectors.manage',
    scoped: true,
    body: z.strictObject({
      icon_data: z.string().describe('PNG, JPEG, WebP or SVG up to 64 KB, as base64'),
    }),
  },
  'DELETE /api/connectors/{name}/icon': {
    summary: "Remove a connector's uploaded icon",
    access: 'connectors.manage',
    scoped: true,
  },
  'GET /api/catalog': {
    summary: 'Search the catalog, best match and most-starred first',
    access: READ,
    query: positionQuery.extend({
      q: z.string().max(200).optional(),
      section: section.optional(),
      way: way.optional(),
    }),
    reply: pageSchema(card),
  },
  'GET /api/catalog/sources': {
    summary: "Show each source's last sync, and how many entries it left out and why",
    access: READ,
    reply: sources,
  },
  'GET /api/catalog/sources/{name}/left-out': {
    summary: 'List the entries that a source left out',
    access: MANAGE,
    query: pageQuery.extend({ reason: reason.optional() }),
    reply: pageSchema(
      z.object({
        name: z.string(),
        version: z.string().nullable(),
        reason,
        detail: z.string().nullable(),
      }),
    ),
  },
  'POST /api/catalog/sync': {
    summary: 'Start a sync of the sources now, without waiting for it',
    access: MANAGE,
    reply: sources,
  },
  'GET /api/catalog/items/{id}': {
    summary: 'Show an item with its ways to connect, and the fields of each',
    access: READ,
    reply: card.extend({
      suggested_name: z.string(),
      needs_first: z.string().nullable(),
      recipes: z.array(recipe),
    }),
  },
  'POST /api/catalog/items/{id}/test': {
    summary: "List an item's tools, with its fields filled in, without saving anything",
    access: 'connectors.manage',
    scoped: true,
    changesNothing: true,
    body: choice.extend({ timeout_s: test.body.shape.timeout_s }),
    reply: z.discriminatedUnion('ok', [
      z.object({
        ok: z.literal(true),
        tools: z.array(testedTool),
        instructions: z.string().nullable(),
      }),
      z.object({ ok: z.literal(false), error: connector.shape.error.unwrap() }),
    ]),
  },
  'POST /api/catalog/items/{id}/install': {
    summary: 'Make a connector of an item, with the tools to approve',
    access: 'connectors.manage',
    scoped: true,
    status: 201,
    body: choice.extend({
      name: name.optional(),
      scope,
      team,
      tools,
      timeout_s,
      own_accounts: create.body.shape.own_accounts,
      oauth: oauthForm
        .optional()
        .describe('An app of your own. Even empty, it asks for OAuth at a per-account address'),
    }),
    reply: create.reply,
  },
} satisfies RouteTable;
