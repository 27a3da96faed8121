import { z } from 'zod';
import { PLACES } from '../../core/import/model.ts';
import { connectorName } from '../../core/organization/names.ts';
import { runner } from './local-package.ts';
import type { RouteTable } from './route.ts';

const text = z.string().describe("A client's configuration, or a part of one, up to 1 MiB");
const id = z.int().min(0).describe("The entry's place in the text, from 0");
const namedValues = z.array(z.object({ name: z.string(), secret: z.boolean() }));

export const importEntry = z
  .object({
    id,
    name: z.string().describe('As in the file'),
    line: z.int(),
    project: z.string().nullable(),
    kind: z.enum(['remote', 'stdio', 'skipped']),
    reason: z.string().nullable().describe('Why it is skipped'),
    disabled: z.boolean(),
    connector: z.string().nullable().describe('A valid name that is free'),
    existing: z.string().nullable().describe('The connector that it seems to be already'),
    same_as: z.int().nullable().describe('An earlier entry that says the same'),
    url: z.string().nullable().describe('A secret inside it stands as `{name}`'),
    transport: z.enum(['auto', 'http', 'sse']).nullable(),
    headers: namedValues,
    secret_headers: z.array(z.string()),
    runner: runner.nullable(),
    package: z.string().nullable(),
    version: z.string().nullable().describe('Null when the file pins none'),
    wanted: z.string().nullable().describe('The range or tag that the file gives instead'),
    latest_version: z.string().nullable().describe('What the registry offers for it now'),
    entry: z.string().nullable(),
    args: z.array(z.string()).describe('A secret inside one stands as `{name}`'),
    env: namedValues,
    fields: z.array(
      z.object({
        name: z.string(),
        description: z.string().nullable(),
        place: z.enum(PLACES),
        secret: z.boolean(),
        required: z.boolean(),
      }),
    ),
    notes: z.array(z.string()),
  })
  .meta({ id: 'ImportEntry' });

export const importPreview = z.object({
  entries: z.array(importEntry),
  message: z.string().nullable().describe('Why there are no entries'),
  offline: z.boolean().describe('If so, versions are looked up only on request'),
});

export const importResult = z
  .object({
    id,
    name: z.string(),
    status: z.enum(['connected', 'awaiting_authorization', 'exists', 'skipped', 'failed']),
    connector: z.string().nullable(),
    authorize_url: z.string().nullable(),
    error: z.object({ code: z.string(), message: z.string() }).nullable(),
  })
  .meta({ id: 'ImportResult' });

const MANAGE = 'organization.settings.manage';

export const importRoutes = {
  'POST /api/connectors/import/preview': {
    summary: "Show what a client's configuration would import, without saving anything",
    access: MANAGE,
    changesNothing: true,
    body: z.strictObject({
      text,
      look_up_versions: z.boolean().optional().describe('Left out, true unless Sluice is offline'),
    }),
    reply: importPreview,
  },
  'POST /api/connectors/import/version': {
    summary: "Ask the package registry for a package's current version",
    access: MANAGE,
    changesNothing: true,
    body: z.strictObject({ runner, package: z.string().describe('With a range or tag, if any') }),
    reply: z.object({ version: z.string().nullable() }),
  },
  'POST /api/connectors/import': {
    summary: "Import servers from a client's configuration, and report on each",
    access: MANAGE,
    body: z.strictObject({
      text,
      entries: z
        .array(
          z.strictObject({
            id,
            connector: connectorName.optional(),
            version: z.string().max(100).optional(),
            fields: z
              .record(z.string(), z.string().max(65_536))
              .optional()
              .describe('An empty value leaves out the header or variable that it is for'),
          }),
        )
        .max(1_000)
        .optional()
        .describe('Left out, every entry that is switched on'),
      team: z.string().max(100).optional().describe('Left out, they serve the organization'),
      accept_risk: z.boolean().default(false),
    }),
    reply: z.object({ results: z.array(importResult) }),
  },
} satisfies RouteTable;
