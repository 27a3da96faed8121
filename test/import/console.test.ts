import { expect, test } from 'vitest';
import { launchBrowser, openPage, setUpOwner } from '../support/browser.ts';
import { expectSound } from '../support/screen.ts';
import { startSluice } from '../support/sluice.ts';
import { startUpstream } from '../support/upstream.ts';
import { startRegistry } from './registry.ts';

test(
  'a person picks a file, fills it in, mends what failed and imports',
  { timeout: 120_000 },
  async () => {
    await using registry = await startRegistry({ notes: ['2.0.0'] });
    await using upstream = await startUpstream({
      intercept: ({ headers }, response) =>
        headers['x-key'] !== 'right-key' && response.writeHead(403).end(),
    });
    await using sluice = await startSluice({ env: registry.env });
    await using browser = await launchBrowser();
    const page = await openPage(browser, sluice);
    await setUpOwner(page, sluice);
    const press = (name) => page.getByRole('button', { name, exact: true }).click();

    await page.goto(`${sluice.url}/import`);
    await page.getByLabel('Or paste it').fill('{"servers": {}}');
    await press('Preview');
    await page.getByText('The list of servers is empty').waitFor();
    await expectSound(page, 'import');

    const mcpServers = {
      'Team Docs': { url: upstream.url, headers: { 'X-Key': '${DOCS_KEY}' } },
      notes: { command: 'npx', args: ['-y', 'notes', '--token', 'hunter22'] },
      old: { url: upstream.url, disabled: true },
      '<b>script</b>': { command: 'node', args: ['index.js'] },
    };
    const buffer = Buffer.from(JSON.stringify({ mcpServers }));
    await page
      .locator('[type=file]')
      .setInputFiles({ name: 'mcp.json', mimeType: 'application/json', buffer });
    await page.getByText('<b>script</b>').waitFor();
    expect(await page.content()).not.toContain('hunter22');

    await press('Look up the version');
    await page.getByText('The current version is 2.0.0.').waitFor();
    await page.getByLabel('DOCS_KEY').fill('wrong-key');
    await page.getByRole('group', { name: 'Team Docs' }).getByLabel('Name').fill('wiki');
    await page.getByLabel('I accept the risk').check();
    await expectSound(page, 'import');
    await press('Import 2 servers');
    await page.getByText('2 servers could not be imported').waitFor();
    await expectSound(page, 'import');

    await page.getByLabel('DOCS_KEY').fill('right-key');
    await press('Import 2 servers');
    await page.getByText('1 server could not be imported').waitFor();
    await page.getByText('Local servers are turned off').waitFor();
    await page.getByRole('link', { name: 'Open wiki' }).click();
    await page.getByRole('heading', { name: 'wiki' }).waitFor();
    expect((await sluice.admin.get('/api/connectors/wiki')).eligible_tools).toEqual(['echo']);
    expect(page.faults).toEqual([]);
  },
);
