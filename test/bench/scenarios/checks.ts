import { startSluice } from '../../support/sluice.ts';
import { withTemporal } from '../../support/traces.ts';
import { readTool, startUpstream } from '../../support/upstream.ts';
import { median, printTable, seededText, timeEach } from '../scenario.ts';

const PERIOD_S = 20;

/** Every server gains a tool, and one round is timed as its Schedule would start it. */
export default async function checks() {
  const rows = [];
  for (const count of [50, 500]) {
    const tools = Array.from({ length: 20 }, (_, index) =>
      readTool(`tool_${index}`, { description: seededText(300) }),
    );
    await using upstream = await startUpstream({ tools });
    await using sluice = await startSluice();
    for (let index = 0; index < count; index++) await sluice.admin.addConnector(upstream);

    upstream.tools = [...tools, readTool('added')];
    const round = { workflowId: 'round', taskQueue: 'sluice', args: [PERIOD_S * 1000] };
    const [roundMs] = await timeEach(1, () =>
      withTemporal(sluice, ({ workflow }) => workflow.execute('checkRound', round)),
    );
    const readInbox = async () => {
      if ((await sluice.admin.get('/api/inbox')).total !== count)
        throw new Error('Not every connector was checked');
    };
    rows.push({
      Connectors: count,
      'Period, s': PERIOD_S,
      'Round, s': roundMs / 1000,
      'GET /api/inbox, ms': median(await timeEach(20, readInbox)),
    });
  }
  printTable('A round of checks, 20 tools a connector', rows);
}
