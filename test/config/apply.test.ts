import { afterAll, beforeAll, expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { applyConfig, declared } from '../support/config.ts';
import { startSluice } from '../support/sluice.ts';
import { readTool, startUpstream } from '../support/upstream.ts';

const KEY = 'helpdesk-key-0123456789';
let sluice;
beforeAll(async () => (sluice = await startSluice()));
afterAll(() => sluice.stop());

test('an applied file serves its tools', async () => {
  await using upstream = await startUpstream({ tools: [readTool('echo'), readTool('other')] });
  const file = {
    connectors: [
      {
        id: 'crm',
        url: upstream.url,
        headers: { Authorization: { secret: 'env/A' } },
        tools: [declared(upstream.tools[0])],
      },
    ],
    teams: [{ id: 'support', allowance: ['connector:crm'] }],
    agents: [{ name: 'helpdesk', team: 'support', key: { secret: 'env/KEY' }, policy: ['*'] }],
  };
  expect(await applyConfig(sluice, file, { KEY, A: 'Bearer abc' })).toContain('discovered 2 tools');
  expect(await wireClient(sluice, KEY).toolNames()).toEqual(['crm__echo']);
  expect(await applyConfig(sluice, file, { KEY, A: 'Bearer abc' })).toContain('Nothing to change');
});
