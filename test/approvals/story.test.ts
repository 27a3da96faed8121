import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, test } from 'vitest';
import { officialClient } from '../support/agent.ts';
import { launchBrowser, openPage, OWNER } from '../support/browser.ts';
import { startEverything } from '../support/everything.ts';
import { startSluice } from '../support/sluice.ts';

/** Passes everything on, and notes the name of each tool that is called. */
async function startCountingProxy(target) {
  const called = [];
  const server = createServer(async (request, response) => {
    const body = await readText(request);
    const message = body ? JSON.parse(body) : {};
    if (message.method === 'tools/call') called.push(message.params.name);
    forward(target, { method: request.method, headers: request.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    called,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

const namesOf = async (client) =>
  (await client.listTools()).tools.map(({ name }) => name).toSorted();

test(
  'an action waits for a person through kill -9, and then runs exactly once',
  { timeout: 240_000 },
  async () => {
    await using sluice = await startSluice({ embedded: true });
    await using everything = await startEverything();
    using proxy = await startCountingProxy(everything.url);
    await using browser = await launchBrowser();
    const page = await openPage(browser, sluice);

    await page.goto(sluice.setupLink);
    await page.field('Name').fill(OWNER.name);
    await page.field('E-mail').fill(OWNER.email);
    await page.field('Password').fill(OWNER.password);
    // No other test sees this page, so it is scanned here.
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    await page.button('Create account').click();

    // The checklist leads from step to step.
    await page.link('Add connector').click();
    await page.field('Address').fill(proxy.url);
    await page.button('Test connection').click();
    await page.button('Untick all').click();
    await page.field('echo').check();
    await page.field('get-sum').check();
    await page.field('Classification of get-sum').selectOption('Action');
    await page.field('Name').fill('everything');
    await page.getByLabel('I accept the risk').check();
    await page.button('Add connector').click();
    await page.shows('Approved 2');

    await page.link('Home').click();
    await page.link('New team').click();
    // Home has a field of that name too.
    await page.button('Create team').waitFor();
    await page.field('Name').fill('Support');
    await page.field('everything').check();
    await page.button('Create team').click();

    await page.link('New agent').click();
    await page.field('Name').fill('helpdesk');
    await page.getByText('Limits and other settings').click();
    await page.field('Approval wait in seconds').fill('0');
    await page.button('Create agent').click();
    const key = await page
      .getByRole('figure', { name: 'key', exact: true })
      .locator('pre')
      .innerText();

    {
      await using client = await officialClient(sluice, key);
      await using bridge = await officialClient(sluice, key, {
        bridge: 'everything',
        era: 'legacy',
      });
      expect(await namesOf(client)).toEqual([
        'everything__echo',
        'everything__get-sum',
        'sluice__wait_for_approval',
      ]);
      expect(await namesOf(bridge)).toEqual(['echo', 'get-sum', 'sluice__wait_for_approval']);
      const direct = await client.callTool({
        name: 'everything__echo',
        arguments: { message: 'door' },
      });
      const bridged = await bridge.callTool({ name: 'echo', arguments: { message: 'bridge' } });
      expect([direct.content[0].text, bridged.content[0].text]).toEqual([
        'Echo: door',
        'Echo: bridge',
      ]);
    }

    await using asker = await officialClient(sluice, key);
    const paused = await asker.callTool({
      name: 'everything__get-sum',
      arguments: { a: 19, b: 23 },
    });
    const { code, approval_id } = paused._meta['sluice/decision'];
    expect(code).toBe('approval_pending');

    await sluice.kill('SIGKILL');
    await sluice.start();
    expect(proxy.called).toEqual(['echo', 'echo']);

    await page.getByRole('link', { name: 'Approvals' }).click();
    await page.shows('helpdesk wants to call get-sum on everything');
    await page.button('Approve').click();
    await page.field('History').check();
    await page.getByRole('cell', { name: 'Executed' }).waitFor({ timeout: 90_000 });

    await using collector = await officialClient(sluice, key);
    const collected = await collector.callTool({
      name: 'sluice__wait_for_approval',
      arguments: { approval_id },
    });
    expect(collected.content[0].text).toBe('The sum of 19 and 23 is 42.');
    expect(proxy.called).toEqual(['echo', 'echo', 'get-sum']);

    await page.link('Requests').click();
    const succeeded = (resource) =>
      page.getByRole('row').filter({ hasText: resource }).filter({ hasText: 'Succeeded' });
    await expect.poll(() => succeeded('everything/echo').count()).toBe(2);
    await expect.poll(() => succeeded('everything/get-sum').count()).toBe(1);
    await succeeded('everything/get-sum').getByRole('link').click();
    await page.link('Open approval').click();
    await page.shows('The call was sent, once.');
    expect(page.faults).toEqual([]);
  },
);
