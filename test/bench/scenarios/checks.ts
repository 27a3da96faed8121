import { setTimeout as sleep } from 'node:timers/promises';
import { startSluice } from '../../support/sluice.ts';
import { readTool, startUpstream } from '../../support/upstream.ts';
import { median, printTable, seededText, timeEach } from '../scenario.ts';

const PERIOD_S = 30;

/** Every server gains a tool at once, and the time until all are in the inbox is measured. */
export default async function checks() {
  const rows = [];
  for (const count of [50, 500]) {
    const tools = Array.from({ length: 20 }, (_, index) =>
      readTool(`tool_${index}`, { description: seededText(300) }),
    );
    await using upstream = await startUpstream({ tools });
    await using sluice = await startSluice({ env: { CONNECTOR_CHECK_MIN: String(PERIOD_S / 60) } });
    for (let index = 0; index < count; index++) await sluice.admin.addConnector(upstream);

    upstream.tools = [...tools, readTool('added')];
    const startedAt = performance.now();
    while ((await sluice.admin.get('/api/inbox?limit=1')).total < count) {
      if (performance.now() - startedAt > 4 * PERIOD_S * 1000)
        throw new Error('Not every connector was checked');
      await sleep(250);
    }
    rows.push({
      Connectors: count,
      'Period, s': PERIOD_S,
      'All in the inbox after, s': (performance.now() - startedAt) / 1000,
      'GET /api/inbox, ms': median(await timeEach(20, () => sluice.admin.get('/api/inbox'))),
    });
  }
  printTable('Scheduled checks, 20 tools a connector', rows);
}
