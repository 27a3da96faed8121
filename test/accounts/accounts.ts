import { callBack, consent } from '../oauth/vendor.ts';
import { uniqueName } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { addPerson } from '../support/people.ts';
import { actionTool, readTool, startUpstream, textResult } from '../support/upstream.ts';

/** A server that takes any token beginning with `good-` in that header, and answers with it. */
export function startTokenServer({ header = 'authorization', ...options } = {}) {
  const run = (_, { request }) => textResult(request.headers[header]);
  const refused = new Set();
  return startUpstream({
    refused,
    tools: [readTool('look', { run }), actionTool('send', { run })],
    intercept(request, response) {
      const token = request.headers[header]?.replace('Bearer ', '');
      if (!token?.startsWith('good-') || refused.has(token)) return response.writeHead(401).end();
    },
    ...options,
  });
}

/** A member with a personal agent on the connector, and ways to connect their account. */
export async function personOn(sluice, connector) {
  const { id: team } = await sluice.admin.post('/api/teams', {
    id: uniqueName('team'),
    name: 'Team',
    allowance: [`connector:${connector}`],
  });
  const person = await addPerson(sluice, { team });
  const settings = {
    name: uniqueName('own'),
    team,
    policy: ['*'],
    owner: 'me',
    approval_wait_s: 0,
  };
  const agent = await person.admin.post('/api/agents', settings);
  const path = `/api/accounts/${connector}`;
  return {
    ...person,
    path,
    agent,
    client: wireClient(sluice, agent.key, { bridge: connector }),
    enter: (token) => person.admin.put(path, { token }),
    account: async () =>
      (await person.admin.get('/api/accounts')).items.find((item) => item.connector === connector),
    async authorize() {
      const { authorize_url } = await person.admin.post(`${path}/authorize`);
      const back = await consent(authorize_url, { account: person.name });
      return callBack(sluice, back, { cookie: person.cookie });
    },
  };
}
