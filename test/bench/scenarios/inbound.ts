import { personOn, startTokenServer } from '../../accounts/accounts.ts';
import { handClient, register } from '../../inbound/client.ts';
import { doorUrl } from '../../support/agent.ts';
import { PASSWORD, tokenIn } from '../../support/people.ts';
import { startSluice } from '../../support/sluice.ts';
import { readTool, textResult } from '../../support/upstream.ts';
import { echoLoad } from '../load.ts';
import { median, printTable, seededText, timeEach, withSpread } from '../scenario.ts';

const ROUNDS = 3;
const PEOPLE = 8;
const AT_ONCE = 32;

export default async function inbound() {
  const echo = readTool('echo', { run: ({ text, copies = 1 }) => textResult(text.repeat(copies)) });
  await using server = await startTokenServer({ tools: [echo] });
  await using sluice = await startSluice();
  const { admin } = sluice;
  const owner = { name: 'Owner', email: 'owner@example.com', password: PASSWORD };
  await admin.post('/api/setup', { token: tokenIn(sluice.setupLink), ...owner });
  const credential = { auth: 'token', token: 'good-shared' };
  await admin.addConnector(server, { name: 'shared', ...credential });
  await admin.addConnector(server, { name: 'own', ...credential, own_accounts: true });

  const { client_id } = await register(sluice);
  const people = [];
  for (let index = 0; index < PEOPLE; index++) {
    const person = await personOn(sluice, 'own');
    const { team, key } = person.agent;
    await person.enter(`good-${person.name}`);
    const resources = ['connector:own', 'connector:shared'];
    await admin.put(`/api/teams/${team}/allowance`, { resources });
    const client = handClient(sluice, { ...person, team }, client_id);
    people.push({ key, client, token: (await client.signIn()).access_token });
  }

  const url = doorUrl(sluice);
  const ways = [
    ['Key, shared credential', 'key', 'shared__echo'],
    ['Token, shared credential', 'token', 'shared__echo'],
    ['Key, own accounts', 'key', 'own__echo'],
    ['Token, own accounts', 'token', 'own__echo'],
  ].map(([through, bearer, tool]) => ({
    through,
    small: people.map((one) => echoLoad({ url, key: one[bearer] }, tool, seededText(80))),
    large: echoLoad({ url, key: people[0][bearer] }, tool, seededText(1024), 1024),
    rounds: [],
  }));
  // The first round warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { small, large, rounds } of ways) {
      const busy = await Promise.all(
        small.map((run) => run({ atOnce: AT_ONCE / PEOPLE, seconds: 1 })),
      );
      const rate = busy.reduce((sum, each) => sum + each.rate, 0);
      const { p50 } = await large({ atOnce: 1, seconds: 0.5 });
      if (round > 0) rounds.push({ rate, p50 });
      server.requests.length = server.calls.length = 0;
    }
  }
  printTable(
    `Calls by ${PEOPLE} people on /mcp: median (range) of ${ROUNDS} rounds`,
    ways.map(({ through, rounds }) => ({
      With: through,
      [`Calls/s, ${AT_ONCE} at once`]: withSpread(rounds.map(({ rate }) => rate)),
      '1 MiB result, ms': withSpread(rounds.map(({ p50 }) => p50)),
    })),
  );
  await timeSignIns(people[0].client);
}

async function timeSignIns(client) {
  let tokens;
  const keep = (answer) => {
    if (!answer.access_token) throw new Error(`No token: ${JSON.stringify(answer)}`);
    tokens = answer;
  };
  const signIns = await timeEach(20, async () => keep(await client.signIn()));
  const refreshes = await timeEach(50, async () =>
    keep(await client.refresh(tokens.refresh_token)),
  );
  printTable('Signing in, with no time for the person', [
    { 'Authorize to token, ms': median(signIns), 'Refresh, ms': median(refreshes) },
  ]);
}
