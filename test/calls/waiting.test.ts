// What changes while a step waits, for a helper or for a sandbox.
import { expect, test, vi } from 'vitest';
import { Call } from '../../core/calls/call.ts';
import { checkAgain } from '../../core/calls/steps/recheck.ts';
import { resolveTarget } from '../../core/calls/steps/resolve.ts';
import { applyArgumentRules } from '../../core/calls/steps/argument-rules.ts';
import { digestOf } from '../../core/json/canonical.ts';
import { Snapshot } from '../../core/organization/snapshot.ts';
import { screen } from '../../core/screening/screen.ts';
import { Screener } from '../../core/screening/screener.ts';
import { rule } from '../rules/engine.ts';

const DIGITS = rule('digits', 'redact', { regex: '[0-9]+' });
const agent = { id: 'helpdesk', uid: 'a', team: 'support', policy: ['*'], authority: {} };
const inputSchema = { properties: { account: { type: 'string', 'x-mcp-header': 'Account' } } };
const version = { hash: 'h', definition: JSON.stringify({ inputSchema }) };

function largeCall(request) {
  const snapshot = new Snapshot();
  const scope = { kind: 'organization' };
  snapshot.agents.write(agent.id, agent);
  snapshot.teams.write('support', { id: 'support', allowance: ['connector:crm'] });
  snapshot.connectors.write('crm', { id: 'crm', uid: 'c', enabled: true, scope, rules: [DIGITS] });
  snapshot.tools.write('crm/find', {
    id: 'crm/find',
    connector: 'crm',
    name: 'find',
    publicName: 'crm__find',
    discovered: version,
    declaration: { ...version, classification: 'data', actionType: 'read' },
  });
  const helpers = { screen: vi.fn(async (screening) => screen(screening)) };
  const services = {
    organization: { snapshot, isCurrent: true },
    recorder: { isWritable: true },
    screener: new Screener(helpers),
  };
  const params = { name: 'find', arguments: { account: '42', note: 'x'.repeat(100_000) } };
  const call = new Call({ agent, bridge: 'crm', method: 'tools/call', params, ...request });
  call.agent = agent;
  expect(resolveTarget(call, services)).toBeUndefined();
  return { call, services, helpers };
}

function requireMore({ tools }) {
  const tool = tools.get('crm/find');
  const stricter = { hash: 'i', definition: JSON.stringify({ inputSchema: { required: ['id'] } }) };
  const declaration = { ...tool.declaration, ...stricter };
  tools.write(tool.id, { ...tool, discovered: stricter, declaration });
}

test.each([
  ['records fail', 'gateway_unavailable', ({ recorder }) => (recorder.isWritable = false)],
  ['MongoDB is lost', 'gateway_unavailable', (all) => (all.organization.isCurrent = false)],
  ['the key goes', 'authority_denied', (all) => all.organization.snapshot.agents.write(agent.id)],
  ['the tool goes', 'unknown_tool', (all) => all.organization.snapshot.tools.write('crm/find')],
  ['its schema changes', 'invalid_arguments', (all) => requireMore(all.organization.snapshot)],
])('if %s while arguments are screened, the call ends with %s', async (_, code, change) => {
  const { call, services } = largeCall();
  const ending = applyArgumentRules(call, services);
  change(services);
  expect((await ending)?.errorCode).toBe(code);
});

test('a redacted argument still agrees with its header when the call is checked again', async () => {
  const { call, services } = largeCall({
    headers: { 'mcp-name': 'find', 'mcp-param-account': '42' },
  });
  expect(await applyArgumentRules(call, services)).toBeUndefined();
  expect(await checkAgain(call, services)).toBeUndefined();
  expect(call.arguments.account).toBe('[redacted:digits]');
});

test('an approved call waits for no helper unless a rule is new', () => {
  const approval = { record: {}, ruleDigests: [digestOf(DIGITS)] };
  const { call, services, helpers } = largeCall({ approval });
  expect(applyArgumentRules(call, services)).toBeUndefined();
  expect(helpers.screen).not.toHaveBeenCalled();
});

test('an approved call is told when a new rule ran out of time', async () => {
  const { call, services, helpers } = largeCall({ approval: { record: {}, ruleDigests: [] } });
  helpers.screen.mockResolvedValue({ verdict: { rule: DIGITS, action: 'block' }, isUnread: true });
  expect((await applyArgumentRules(call, services)).reason).toContain('ran out of time');
});
