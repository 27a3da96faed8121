import { z } from 'zod';
import {
  DEFAULT_TIMEOUT_SECONDS,
  MAX_TIMEOUT_SECONDS,
  SERVER_REQUEST_KINDS,
} from '../../core/connectors/model.ts';
import { connectorName, SOURCES } from '../../core/organization/names.ts';
import {
  ACTION_TYPES,
  APPROVAL_MODES,
  CLASSIFICATIONS,
  TOOL_STATES,
} from '../../core/tools/model.ts';
import { CONNECTION_ERROR_CODES } from '../../core/upstream/failure.ts';
import { localPackage, localPackageEdit, localPackageForm } from './local-package.ts';
import { authorization, oauthForm, oauthOffer, oauthSettings } from './oauth.ts';
import { type RouteTable, timestamp } from './route.ts';
import { progressId, sandboxFault } from './sandbox.ts';

const TEST_TIMEOUT_SECONDS = 15;

const transport = z.enum(['auto', 'http', 'sse']);
const auth = z.enum(['none', 'token', 'headers', 'oauth']);
const scope = z.enum(['organization', 'team', 'personal']);
const timeout = z.number().positive().max(MAX_TIMEOUT_SECONDS);
const allows = z
  .array(z.enum(SERVER_REQUEST_KINDS))
  .describe('What its server may ask of an agent');
const headers = z.array(
  z.strictObject({
    name: z.string(),
    value: z
      .string()
      .optional()
      .describe('In an edit, a secret header with no value keeps the one it has'),
    secret: z.boolean().optional().describe('Left out, it is judged by the name'),
  }),
);

const url = z.string().max(8_192);
const urlSecrets = z
  .record(z.string(), z.string().max(8_192))
  .describe("The values of `{name}` in the url's path or query, which go to the vault");
const ownAccounts = z
  .boolean()
  .describe('Each person calls with an account of their own; the one given here only lists tools');

export const connectionForm = z.strictObject({
  url: url.optional(),
  stdio: localPackageForm.optional().describe('A local server, in place of `url`'),
  progress_id: progressId,
  url_secrets: urlSecrets.optional(),
  transport: transport.default('auto'),
  auth: auth.default('none'),
  token: z.string().optional(),
  oauth: oauthForm.optional(),
  headers: headers.default([]),
  own_accounts: ownAccounts.optional(),
});

export const review = z.strictObject({
  hash: z.string().max(100).optional().describe('The version that the reviewer saw'),
  classification: z.enum(CLASSIFICATIONS).optional(),
  action_type: z.enum(ACTION_TYPES).optional(),
  approval: z.enum(APPROVAL_MODES).optional(),
  auto_execute: z.boolean().optional().describe('Whether a model call may run it by itself'),
});

export const ticks = z
  .array(z.union([z.string(), review.extend({ name: z.string() })]))
  .optional()
  .describe('What to approve. Left out, all but those that call themselves destructive');

const connectionError = z.object({
  code: z.enum(CONNECTION_ERROR_CODES),
  message: z.string(),
  suggests_oauth: z.boolean(),
  sandbox: sandboxFault.optional().describe('Why a local server did not start'),
});
const server = z.object({ name: z.string(), version: z.string() });
const asListed = z.array(z.unknown());

/** What a person needs to judge a tool. */
export const toolFacts = z.object({
  name: z.string(),
  title: z.string().nullable(),
  description: z.string().nullable(),
  read_only: z.boolean(),
  destructive: z.boolean(),
  fault: z.string().nullable().describe('Why the tool is invalid'),
  classification: z
    .enum(CLASSIFICATIONS)
    .nullable()
    .describe('As declared, or else as it would start'),
  action_type: z.enum(ACTION_TYPES).nullable(),
  approval: z.enum(APPROVAL_MODES).nullable(),
});

export const testedTool = toolFacts
  .extend({ hash: z.string().nullable(), ticked: z.boolean(), definition: z.unknown() })
  .meta({ id: 'TestedTool' });

export const tool = toolFacts
  .extend({
    resource: z.string(),
    public_name: z.string(),
    state: z.enum(TOOL_STATES),
    is_new: z.boolean(),
    needs_admin: z.boolean().describe('Whether it came or changed after the first discovery'),
    auto_execute: z.boolean(),
    declared_hash: z.string().nullable(),
    discovered_hash: z.string().nullable(),
  })
  .meta({ id: 'Tool' });

export const connectorSummary = z
  .object({
    name: z.string(),
    source: z.enum(SOURCES),
    status: z.enum(['connected', 'failing', 'unauthorized', 'unchecked', 'disabled']),
    waits_for: z
      .enum(['authorization'])
      .nullable()
      .describe('What it needs before it can be discovered'),
    enabled: z.boolean(),
    scope,
    team: z.string().nullable(),
    owner: z.string().nullable(),
    server: server.nullable(),
    eligible_tools: z.array(z.string()),
    tools_to_review: z.int(),
    error: connectionError.nullable(),
    discovered_at: timestamp.nullable(),
    created_at: timestamp,
  })
  .meta({ id: 'ConnectorSummary' });

export const connector = connectorSummary
  .extend({
    url: z.string().describe('Empty for a local server'),
    stdio: localPackage.nullable(),
    transport,
    auth,
    token: z.string().nullable().describe('A `secret://` reference'),
    oauth: oauthSettings.nullable(),
    authorization: authorization.nullable(),
    own_accounts: ownAccounts,
    headers: z.array(z.object({ name: z.string(), value: z.string(), secret: z.boolean() })),
    timeout_s: z.number(),
    allows,
    protocol: z.string().nullable(),
    negotiated_transport: z.enum(['http', 'sse']).nullable(),
    capabilities: z.array(z.string()),
    instructions: z.object({
      declared_hash: z.string().nullable().describe("The file's; with one, only the file approves"),
      approved: z.string().nullable(),
      discovered: z.string().nullable(),
      discovered_hash: z.string(),
    }),
    checked_at: timestamp.nullable(),
    used_by: z.array(z.string()),
    tools: z.array(tool),
  })
  .meta({ id: 'Connector' });

/** Everyone holds it over their personal connectors. */
const MANAGE = 'connectors.manage';

export const connectorRoutes = {
  'POST /api/connectors/test': {
    summary: 'Try a server without saving anything',
    access: MANAGE,
    scoped: true,
    changesNothing: true,
    body: connectionForm.extend({ timeout_s: timeout.default(TEST_TIMEOUT_SECONDS) }).strip(),
    reply: z.discriminatedUnion('ok', [
      z.object({
        ok: z.literal(true),
        server,
        protocol: z.string(),
        transport: z.enum(['http', 'sse']),
        capabilities: z.record(z.string(), z.unknown()),
        instructions: z.string().nullable(),
        tools: z.array(testedTool),
        resources: asListed,
        resource_templates: asListed,
        prompts: asListed,
      }),
      z.object({
        ok: z.literal(false),
        error: connectionError,
        oauth: oauthOffer.optional().describe('With `auth: "oauth"`, what the server advertises'),
      }),
    ]),
  },
  'POST /api/connectors': {
    summary: 'Discover a server and save it, with the tools to approve',
    access: MANAGE,
    scoped: true,
    status: 201,
    body: connectionForm.extend({
      name: connectorName,
      timeout_s: timeout.default(DEFAULT_TIMEOUT_SECONDS),
      allows: allows.optional(),
      scope: scope.default('organization'),
      team: z.string().max(100).optional(),
      tools: ticks,
      icon_data: z.string().optional().describe('PNG, JPEG, WebP or SVG up to 64 KB, in base64'),
      accept_risk: z.boolean().default(false).describe('Needed for a server outside the catalog'),
    }),
    reply: connector.extend({
      authorize_url: z.string().optional().describe('With OAuth, where to give your consent'),
    }),
  },
  'GET /api/connectors/{name}': {
    summary: 'Show a connector and its tools',
    access: MANAGE,
    scoped: true,
    reply: connector,
  },
  'PATCH /api/connectors/{name}': {
    summary: 'Change a connector. With a new url, its secrets must be entered again',
    access: MANAGE,
    scoped: true,
    body: z
      .strictObject({
        enabled: z.boolean(),
        timeout_s: timeout,
        allows,
        url,
        stdio: localPackageEdit,
        url_secrets: urlSecrets,
        oauth: oauthForm,
        transport,
        auth,
        token: z.string(),
        headers,
        own_accounts: ownAccounts,
        instructions_hash: z.string().describe("Approves the server's changed instructions"),
      })
      .partial(),
    reply: connector,
  },
  'DELETE /api/connectors/{name}': {
    summary: 'Delete a connector that no agent uses',
    access: MANAGE,
    scoped: true,
  },
  'POST /api/connectors/{name}/check': {
    summary: 'Discover a connector again, now',
    access: MANAGE,
    scoped: true,
    reply: connector,
  },
  'GET /api/connectors/{name}/review': {
    summary: 'List the discovered tools that nobody has decided on, with the usual ones ticked',
    access: MANAGE,
    scoped: true,
    reply: z.object({ tools: z.array(testedTool) }),
  },
  'POST /api/connectors/{name}/review': {
    summary: 'Approve several tools at once, as after the first authorization',
    access: MANAGE,
    scoped: true,
    body: z.strictObject({ tools: ticks }),
    reply: connector,
  },
  'GET /api/connectors/{name}/tools/{tool}': {
    summary: 'Show a tool with its approved and its discovered definition',
    access: MANAGE,
    scoped: true,
    reply: tool.extend({ declared_definition: z.unknown(), discovered_definition: z.unknown() }),
  },
  'PATCH /api/connectors/{name}/tools/{tool}': {
    summary: 'Approve, disable or classify a tool',
    access: MANAGE,
    scoped: true,
    body: review.extend({ state: z.enum(['approved', 'disabled']).optional() }),
    reply: connector,
  },
} satisfies RouteTable;
