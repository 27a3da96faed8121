import { z } from 'zod';
import type { LocalPackage } from '../../core/connectors/model.ts';

export const runner = z.enum(['npx', 'uvx']);

export const localPackageForm = z.strictObject({
  runner,
  package: z.string().describe('Pinned: `name@1.2.3`, or `name==1.2.3` for uvx'),
  entry: z.string().optional().describe("The package's command, if not named like the package"),
  args: z.array(z.string()).default([]).describe('Passed as a list, with no shell'),
  env: z
    .array(
      z.strictObject({
        name: z.string(),
        value: z.string(),
        secret: z.boolean().optional().describe('Left out, it is judged by name and value'),
      }),
    )
    .default([]),
  egress: z
    .array(z.string())
    .default([])
    .describe('What it may reach besides the package registry: `host`, `host:port`, `*.domain`'),
});

export const localPackage = z
  .object({
    runner,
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
  })
  .meta({ id: 'LocalPackage' });

export function localPackageView(stdio: LocalPackage): z.output<typeof localPackage> {
  return {
    runner: stdio.runner,
    package: stdio.package,
    entry: stdio.entry ?? null,
    args: stdio.args,
    env: stdio.env.map((variable) =>
      'secret' in variable
        ? { name: variable.name, value: variable.secret, secret: true }
        : { ...variable, secret: false },
    ),
    egress: stdio.egress,
  };
}
