import { createAgent, editAgent } from '../../core/access/agents.ts';
import { DEFAULT_APPROVAL_WAIT_SECONDS } from '../../core/access/model.ts';
import { createTeam } from '../../core/access/teams.ts';
import { unattendedChannel } from '../../core/calls/call.ts';
import { runCall } from '../../core/calls/pipeline.ts';
import { createConnector } from '../../core/connectors/manage.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../core/connectors/model.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Services } from '../../core/services.ts';
import { startShopServer } from './shop-server.ts';

/** Sets up a connector, a team and an agent, and makes real calls. @returns what to print */
export async function seedDemo(services: Services, stack: AsyncDisposableStack): Promise<string> {
  const { organization, settings } = services;
  await createConnector(services, {
    name: 'shop',
    form: { url: await startShopServer(stack), transport: 'auto', auth: 'none', headers: [] },
    trust: 'admin',
    scope: { kind: 'organization' },
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    tools: [
      { name: 'list_orders' },
      { name: 'get_order' },
      { name: 'refund_order', actionType: 'financial' },
    ],
  });
  const { agent, key } = await organization.change((draft) => {
    createTeam(draft, { id: 'support', name: 'Support', allowance: ['connector:shop'] });
    return createAgent(draft, 'helpdesk', {
      team: 'support',
      policy: ['*'],
      authority: {},
      approvalWaitSeconds: 0,
    });
  });

  const call = (name: string, args: JsonObject) =>
    runCall(
      services,
      {
        agent,
        method: 'tools/call',
        params: { name, arguments: args },
        channel: unattendedChannel(),
      },
      // No client made these, so the console's checklist goes on waiting for the first that one does.
      { door: 'console' },
    );
  await call('shop__get_order', { order_id: 'A-1001' });
  await call('shop__delete_order', { order_id: 'A-1001' });
  await call('shop__refund_order', { order_id: 'A-1001', reason: 'The lamp arrived broken.' });
  await organization.change((draft) =>
    editAgent(draft, agent.id, { approvalWaitSeconds: DEFAULT_APPROVAL_WAIT_SECONDS }),
  );

  const sluice = {
    type: 'http',
    url: `${settings.publicUrl}/mcp`,
    headers: { Authorization: `Bearer ${key}` },
  };
  return [
    'A refund is waiting for your approval there. To call as the agent "helpdesk", give your client:',
    '',
    JSON.stringify({ mcpServers: { sluice } }, null, 2),
    '',
    'Ctrl-C ends the demo and deletes its data.',
    '',
  ].join('\n');
}
