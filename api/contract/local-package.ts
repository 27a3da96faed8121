import { z } from 'zod';
import { LOCAL_RUNNERS, MAX_IDLE_STOP_SECONDS } from '../../core/connectors/model.ts';

export const runner = z.enum(['npx', 'uvx']);

const variable = z.strictObject({
  name: z.string(),
  value: z.string(),
  secret: z.boolean().optional().describe('Left out, it is judged by name and value'),
});

const fields = z.strictObject({
  runner: z.enum(LOCAL_RUNNERS),
  package: z.string().describe('Pinned: `name@1.2.3`, `name==1.2.3` for uvx, or `name@sha256:…`'),
  entry: z.string().describe("The package's command, if not named like the package"),
  args: z.array(z.string()).describe('Passed as a list, with no shell'),
  env: z.array(variable),
  egress: z
    .array(z.string())
    .describe(
      'What it may reach besides the package registry: `host`, `host:port`, `*.domain`. After `public:`, only at a public address',
    ),
  idle_stop_s: z
    .int()
    .min(1)
    .max(MAX_IDLE_STOP_SECONDS)
    .nullable()
    .describe('Stop it after this long without a call; null for never'),
});

export const localPackageForm = fields.extend({
  entry: fields.shape.entry.nullish(),
  args: fields.shape.args.default([]),
  env: fields.shape.env.default([]),
  egress: fields.shape.egress.default([]),
  idle_stop_s: fields.shape.idle_stop_s.optional(),
});

export const localPackageEdit = fields
  .extend({
    entry: fields.shape.entry.nullable(),
    env: z
      .array(variable.partial({ value: true }))
      .describe('A secret with no value keeps the one it has, unless the package is another'),
  })
  .partial();

export const localPackage = z
  .object({
    runner: fields.shape.runner,
    package: z.string(),
    entry: z.string().nullable(),
    args: z.array(z.string()).describe('A secret inside one stands as `{name}`'),
    env: z.array(
      z.object({
        name: z.string(),
        value: z.string().describe('For a secret, its `secret://` reference'),
        secret: z.boolean(),
      }),
    ),
    egress: z.array(z.string()),
    idle_stop_s: z.int().nullable(),
  })
  .meta({ id: 'LocalPackage' });
