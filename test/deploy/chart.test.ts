import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { readSettings } from '../../cli/settings.ts';
import manifest from '../../package.json' with { type: 'json' };
import { CHART } from './support/cluster.ts';
import { program, run } from './support/programs.ts';

const REQUIRED = {
  'image.repository': 'registry.example.com/sluice',
  publicUrl: 'https://sluice.example.com',
  existingSecret: 'sluice',
  'temporal.address': 'temporal:7233',
};
const helm = (args, values) =>
  run(program('helm'), [
    ...args,
    CHART,
    ...Object.entries(values).map(([name, value]) => `--set-json=${name}=${JSON.stringify(value)}`),
  ]);
const render = async (values) =>
  parseAllDocuments(await helm(['template', 'sluice', '--namespace=own'], values)).map((one) =>
    one.toJS(),
  );

test("the chart passes helm's lint, and has the version of the package", async () => {
  expect(await helm(['lint', '--strict'], REQUIRED)).toContain('0 chart(s) failed');
  const chart = parse(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'));
  expect([chart.version, chart.appVersion]).toEqual([manifest.version, manifest.version]);
});

test.each(Object.keys(REQUIRED))('without %s it says so', async (name) => {
  await expect(render({ ...REQUIRED, [name]: '' })).rejects.toThrow(`Set ${name} to`);
});

test.each([
  [{ 'api.replica': 3 }, "'replica' not allowed"],
  [{ 'sandboxes.namespace': 'own' }, 'must not be the namespace that Sluice runs in'],
  [{ 'env.SLUICE_PORT': 80 }, 'The chart sets SLUICE_PORT itself'],
])('it refuses %o', async (values, message) => {
  await expect(render({ ...REQUIRED, ...values })).rejects.toThrow(message);
});

test('without a runner image, no pod gets a right or a token', async () => {
  const objects = await render(REQUIRED);
  expect(objects.filter(({ kind }) => /Role|Namespace/.test(kind))).toEqual([]);
  const accounts = objects.filter(({ kind }) => kind === 'ServiceAccount');
  expect(accounts.map((account) => account.automountServiceAccountToken)).toEqual([false, false]);
});

test('Sluice knows each setting that the chart makes, and further ones pass through', async () => {
  const further = { OTEL_BSP_MAX_QUEUE_SIZE: 1_000_000, OTEL_SDK_DISABLED: false };
  const objects = await render({ ...REQUIRED, 'sandboxes.image': 'runner:1', env: further });
  const referred = {
    SLUICE_SECRET_KEY: 'k'.repeat(32),
    MONGODB_URI: 'mongodb://mongodb/sluice',
    SLUICE_SANDBOX_HOST: '10.1.2.3',
  };
  const deployments = objects.filter(({ kind }) => kind === 'Deployment');
  expect(deployments).toHaveLength(2);
  for (const { spec } of deployments) {
    const [container] = spec.template.spec.containers;
    const env = Object.fromEntries(
      container.env.map(({ name, value }) => [name, value ?? referred[name]]),
    );
    const { OTEL_BSP_MAX_QUEUE_SIZE, OTEL_SDK_DISABLED, ...own } = env;
    expect([OTEL_BSP_MAX_QUEUE_SIZE, OTEL_SDK_DISABLED]).toEqual(['1000000', 'false']);
    const settings = readSettings(own);
    expect(Object.keys(settings)).toEqual(expect.arrayContaining(Object.keys(own)));
    expect(spec.template.spec.terminationGracePeriodSeconds).toBeGreaterThan(
      settings.SLUICE_DRAIN_S,
    );
  }
});
