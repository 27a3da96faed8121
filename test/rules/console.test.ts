// Set SLUICE_TEST_SCREENSHOTS=1 to leave a picture of each page in test/screenshots.
import { beforeAll, describe, expect, test } from 'vitest';
import { useConsole } from '../console/console.ts';
import { wireClient } from '../support/agent.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { rule } from './engine.ts';
import { applyOrganization, declared, KEY, keyedAgent } from './organization.ts';

let sluice, admin, page;
const { serve } = useConsole((ready) => ({ sluice, admin, page } = ready));

test('with no file, the pages show how to start', async () => {
  await page.goto('/rules');
  await page.shows('No rules yet');
  await expectSound(page, 'rules-empty');
  await page.goto('/tool-sets');
  await page.shows('No tool sets yet');
});

describe('with a file', () => {
  const tools = {
    lookup: readTool('lookup-customer'),
    ticket: actionTool('create-ticket'),
    refund: actionTool('refund'),
    odd: readTool('notes/<b>100%'),
    changed: readTool('export'),
    undeclared: readTool('audit'),
  };
  const keys = { helpdesk: KEY };

  beforeAll(async () => {
    const { url } = await serve({ tools: Object.values(tools) });
    const cards = { regex: String.raw`\b[0-9]{13,19}\b` };
    await applyOrganization(sluice, {
      rules: [
        rule('secrets', 'detect', { secrets: true }),
        rule('no-drop', 'block', { regex: String.raw`DROP\s+TABLE` }),
      ],
      connectors: [
        {
          id: 'crm',
          url,
          rules: [rule('regions', 'block', { allow: ['eu', 'us'] }, { argument: 'region' })],
          tools: [
            declared(tools.lookup, {
              rules: [
                rule('card-numbers', 'redact', cards, { applies: 'results' }),
                rule('brief', 'redact', { maxLength: 20_000 }),
              ],
            }),
            declared(tools.ticket),
            declared(tools.refund, { actionType: 'financial' }),
            declared(tools.odd),
            declared({ ...tools.changed, description: 'As it was.' }),
          ],
        },
        { id: 'old', url, enabled: false, tools: [declared(tools.lookup)] },
        { id: 'ledger', url, team: 'finance', tools: [declared(tools.lookup)] },
      ],
      toolSets: [
        {
          id: 'support',
          name: 'Support tools',
          tools: [
            'crm/lookup-customer',
            'crm/create-ticket',
            'crm/refund',
            'crm/export',
            'old/lookup-customer',
          ],
        },
        { id: 'writing', name: 'Writing tools', tools: [`crm/${tools.odd.name}`] },
      ],
      teams: [
        { id: 'support', name: 'Support', allowance: ['toolset:support'] },
        { id: 'finance', name: 'Finance', allowance: ['connector:crm', 'connector:ledger'] },
      ],
      agents: [keyedAgent('helpdesk', 'support', { authority: { financial: 'deny' } })],
    });
    const { key } = await admin.post('/api/agents', {
      name: 'billing',
      team: 'finance',
      policy: ['connector:ledger', 'tool:crm/refund'],
      authority: { read: 'approve' },
      approval_wait_s: 0,
    });
    keys.billing = key;
  });

  test('for every agent and tool, the explanation says what a call then does', async () => {
    const VERDICTS = {
      approval_pending: 'approve',
      unknown_tool: 'deny',
      authority_denied: 'deny',
    };
    const failed = new Set();
    for (const [agent, key] of Object.entries(keys)) {
      for (const { resource, connector, name } of (await admin.get('/api/tools')).items) {
        const { verdict, conditions } = await admin.get(
          `/api/access?${new URLSearchParams({ agent, resource })}`,
        );
        const { code } = await wireClient(sluice, key, { bridge: connector }).call(name);
        expect(verdict, `${agent} ${resource}`).toBe(code ? VERDICTS[code] : 'allow');

        const failures = conditions.filter(({ status }) => status === 'fails');
        expect(failures.length > 0).toBe(verdict === 'deny');
        expect(failures.filter(({ fix }) => !fix)).toEqual([]);
        for (const { condition } of failures) failed.add(condition);
      }
    }
    expect(failed).toEqual(
      new Set(['connector', 'tool_state', 'scope', 'allowance', 'policy', 'authority']),
    );
  });

  test('rules are listed by level, in order, and can be searched', async () => {
    const first = await admin.get('/api/rules?limit=3');
    const rest = await admin.get(`/api/rules?cursor=${first.next_cursor}`);
    const ids = ['secrets', 'no-drop', 'regions', 'card-numbers', 'brief'];
    expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(ids);

    await page.goto('/rules');
    await page.shows('any text over 1.25 MiB counts as a match');
    expect(await page.locator('main h2').allTextContents()).toEqual([
      'Organization',
      'Connector crm',
      'Tool crm/lookup-customer',
    ]);
    const shown = () => page.locator('td strong').allTextContents();
    expect(await shown()).toEqual(ids);
    await expectSound(page, 'rules');
    await page.field('Search rules').fill('block');
    await expect.poll(shown).toEqual(['no-drop', 'regions']);
  });

  test('a tool set shows the state of its tools and who follows it', async () => {
    await page.goto('/tool-sets');
    const set = page.getByRole('region', { name: 'Support tools' });
    await page.shows('3 of 5 tools available');
    expect(await set.innerText()).toMatch(
      /Teams\s+support\s+Agents\s+helpdesk\s.*crm\/export\s+Changed\s+old\/lookup-customer\s+Connector disabled/s,
    );
    await expectSound(page, 'tool-sets');
    await page.link(`crm/${tools.odd.name}`).click();
    await page.shows(`tool:crm/${tools.odd.name}`);
  });

  test("a tool's page shows who may call it, and only while it is eligible", async () => {
    await page.goto('/tools/crm/refund');
    await page.getByRole('list', { name: 'Agents' }).waitFor();
    expect(await page.getByRole('region', { name: 'Authorization boundary' }).innerText()).toMatch(
      /Finance\s+Through connector:crm\s+Support\s+Through toolset:support.*billing.*Waits for a person.*helpdesk.*Denied by its authority/s,
    );
    await expectSound(page, 'tool');
    for (const path of ['crm/export', 'crm/audit', 'old/lookup-customer', 'crm/none']) {
      expect((await admin.request('GET', `/api/tools/${path}`)).status).toBe(404);
    }
    await page.goto('/tools/crm/export');
    await page.shows('This tool is unavailable');
  });

  test('the access check keeps its question in the address, and follows a fix', async () => {
    await page.goto('/access');
    await page.field('Agent').click();
    await page.getByRole('option', { name: /^billing/ }).click();
    await page.waitForURL(/agent=billing/);
    await page.field('Connector').selectOption('crm');
    await page.field('Tool').selectOption('lookup-customer');
    await page.shows('billing cannot call this tool');
    await page.reload();
    await page.shows("Add tool:crm/lookup-customer to the policy on the agent's page.");
    await expect.poll(() => page.field('Tool').inputValue()).toBe('tool:crm/lookup-customer');
    await expect.poll(() => page.field('Agent').inputValue()).toBe('billing');
    await expectSound(page, 'access');

    await admin.patch('/api/agents/billing', { policy: ['toolset:support'] });
    await page.shows('billing can call this tool, with approval');
    await page.shows('Through toolset:support');

    await page.goto('/access?agent=helpdesk&resource=crm__lookup-customer');
    await page.shows('A call runs at once');
  });
});
