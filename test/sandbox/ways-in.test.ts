// The console, an import, the catalog and the organization's file each lead to a running server.
// They need no Docker, but are slow, so they run with those that do.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { npmPackage, onlineWith, row, settled, startRegistry } from '../catalog/registry.ts';
import { launchBrowser, openPage, setUpOwner } from '../support/browser.ts';
import { applyConfig, saveFile } from '../support/config.ts';
import { expectSound } from '../support/screen.ts';
import { runSluice } from '../support/sluice.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { textOf } from '../support/scene.ts';
import { ERAS, wireClient } from '../support/agent.ts';
import { useGateway } from './support/gateway.ts';
import { PROBE_SERVER, settingsFor } from './support/registry.ts';
import { describeUnless, MISSING, startListener } from './support/sandboxes.ts';

const SLOW = { timeout: 300_000 };

const environmentVariables = [{ name: 'ONLY_MODERN', isSecret: true }];
const rows = [row('modern', npmPackage('modern', { version: '1.0.0', environmentVariables }))];

describeUnless(MISSING.docker, 'ways to add a local server', () => {
  const env = {};
  beforeAll(async () => {
    const catalog = await startRegistry({ rows });
    Object.assign(env, onlineWith(catalog));
    return catalog[Symbol.dispose];
  });
  const gateway = useGateway('bubblewrap', { env });

  test('the catalog installs an npm item, whose server has no `initialize`', SLOW, async () => {
    const { sluice, registry } = gateway;
    await registry.publish('modern');
    await settled(sluice);
    const [{ id }] = (await sluice.admin.get('/api/catalog?way=package')).items;
    const values = { ONLY_MODERN: 'hush-hush' };
    await sluice.admin.post(`/api/catalog/items/${id}/install`, { values, timeout_s: 60 });

    const { key } = await sluice.admin.addAgent(['connector:modern']);
    for (const era of ERAS) {
      const reply = await wireClient(sluice, key, { era }).call('modern__identity');
      expect(JSON.parse(textOf(reply)).value.env.ONLY_MODERN).toBe('[secret]');
    }
  });

  test('the console tests it, adds it, shows its sandbox and edits it', SLOW, async () => {
    const { sluice, registry } = gateway;
    const [needed, wanted] = [await startListener(), await startListener()];
    onTestFinished(() => [needed, wanted].forEach((listener) => listener.close()));
    const start = `await fetch('http://127.0.0.1:${needed.port}/').catch(() => {
      console.error('<b>No way out</b> with', process.env.API_KEY);
      process.exit(1);
    });`;
    await using browser = await launchBrowser();
    const page = await openPage(browser, sluice);
    page.setDefaultTimeout(90_000);
    await setUpOwner(page, sluice);

    await page.goto('/add-connector');
    await page.getByText('Local server').click();
    await page.field('Package').waitFor();
    expect(await page.locator('nav [aria-current]').first().innerText()).toBe('Connectors');
    await page
      .field('Package')
      .fill(await registry.publish('mcp-server-notes', start + PROBE_SERVER));
    await page.button('Add variable').click();
    await page.field('Name of variable 1').fill('API_KEY');
    await page.field('Value of variable 1').fill('hunter2-hunter2');
    await page.button('Test connection').click();
    await page.getByRole('progressbar').waitFor();
    await page.shows('The server exited at its start');
    await page.shows('<b>No way out</b> with [secret]');
    await expectSound(page, 'local-failed');
    await page.button(`Allow 127.0.0.1:${needed.port}`).click();
    await page.shows('The server answers');
    await page.getByLabel('I accept the risk').check();
    await page.button('Add connector').click();
    await page.waitForURL('/connectors/notes');
    await page.shows('all its agents share its state');

    const { key } = await sluice.admin.addAgent(['connector:notes']);
    const reach = async () =>
      (
        await wireClient(sluice, key).call('notes__fetch', {
          url: `http://127.0.0.1:${wanted.port}/`,
        })
      ).text;
    expect(await reach()).not.toContain('hello from the host');
    await page.button(`Allow 127.0.0.1:${wanted.port}`).waitFor();
    await expectSound(page, 'local-running');
    await page.button(`Allow 127.0.0.1:${wanted.port}`).click();
    await page.shows(`Allowed 127.0.0.1:${wanted.port}`);
    expect(await reach()).toContain('hello from the host');

    const { started_at } = await sluice.admin.get('/api/connectors/notes/sandbox');
    await page.button('Edit').click();
    await page.field('When idle').selectOption({ label: 'Stop after 30 minutes' });
    await page.confirm('Save');
    await page.shows('Saved the server');
    expect((await sluice.admin.get('/api/connectors/notes')).stdio.idle_stop_s).toBe(1_800);
    expect(await sluice.admin.get('/api/connectors/notes/sandbox')).toMatchObject({ started_at });
    expect(page.faults).toEqual([]);
  });

  test(
    'an import runs it, holds back the tools that the client did, and keeps its secrets',
    SLOW,
    async () => {
      const { sluice, registry } = gateway;
      const args = [await registry.publish('files'), '--token', 'arg-secret'];
      const files = {
        command: 'npx',
        args,
        env: { API_KEY: 'env-secret' },
        disabledTools: ['run'],
      };
      const body = { text: JSON.stringify({ mcpServers: { files } }), accept_risk: true };
      const status = async () =>
        (await sluice.admin.post('/api/connectors/import', body)).results[0].status;
      expect([await status(), await status()]).toEqual(['connected', 'exists']);
      const { eligible_tools: tools } = await sluice.admin.get('/api/connectors/files');
      expect([tools.includes('echo'), tools.includes('run')]).toEqual([true, false]);
      expect(searchable([await allDocuments(sluice), sluice.output])).not.toMatch(
        /(arg|env)-secret/,
      );
    },
  );

  test('a preflight tries it with no Sluice running, and an apply starts it', SLOW, async () => {
    const { sluice, registry, folder } = gateway;
    const stdio = {
      runner: 'npx',
      package: await registry.publish('declared'),
      idleStopSeconds: 600,
    };
    const file = { connectors: [{ id: 'declared', stdio }] };
    const alone = await runSluice(
      ['preflight', saveFile(file)],
      settingsFor('bubblewrap', registry, `${folder}/none`),
    );
    expect(alone.stdout).toMatch(/declared.*undeclared/);

    await applyConfig(sluice, file);
    expect(await sluice.admin.get('/api/connectors/declared')).toMatchObject({
      status: 'connected',
      server: { name: 'probe' },
    });
    expect((await sluice.admin.get('/api/config/export')).yaml).toContain('idleStopSeconds: 600');
  });
});
