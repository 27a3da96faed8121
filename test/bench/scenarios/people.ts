import { idFloor } from '../../../core/storage/ids.ts';
import { adminClient } from '../../support/admin.ts';
import { addPerson } from '../../support/people.ts';
import { startSluice } from '../../support/sluice.ts';
import { median, percentile, printTable, seededRandom, timeEach } from '../scenario.ts';

const ENTRIES = 100_000;
const RUNS = 30;

async function timed(What, run) {
  const times = await timeEach(RUNS, run);
  return { What, 'p50, ms': median(times), 'p95, ms': percentile(times, 0.95) };
}

export default async function people() {
  await using sluice = await startSluice({ role: 'api' });
  const { id, email, password, admin: session } = await addPerson(sluice, { role: 'admin' });
  const { token } = await session.post('/api/account/tokens', { name: 'bench' });
  const script = adminClient(sluice.url, token);
  await script.post('/api/teams', { id: 'team', name: 'Team' });

  const visitor = adminClient(sluice.url, {});
  printTable(`People: ${RUNS} requests each, one at a time`, [
    await timed('Sign in', () => visitor.post('/api/session', { email, password })),
    await timed('Read with a session', () => session.get('/api/teams')),
    await timed('Read with an API token', () => script.get('/api/teams')),
    await timed('Write, with its trail', (run) =>
      script.patch('/api/teams/team', { name: `${run}` }),
    ),
  ]);

  const rows = [];
  for (const size of [1_000, ENTRIES]) {
    await fillTrail(sluice, size, id);
    const page = (filter) => async () => {
      if ((await session.get(`/api/trail?limit=50&${filter}`)).items.length === 0)
        throw new Error(`No entry for ${filter}`);
    };
    for (const filter of ['', `person=${id}`, 'kind=agents', 'name=thing-7', 'via=file&kind=teams'])
      rows.push({
        Entries: size,
        ...(await timed(filter.replace(id, '…') || 'No filter', page(filter))),
      });
  }
  printTable('A page of 50 entries of the trail, with its total', rows);
}

function fillTrail(sluice, size, person) {
  const random = seededRandom();
  const oneOf = (...choices) => choices[Math.floor(random() * choices.length)];
  return sluice.withDatabase(async (database) => {
    const trail = database.collection('trail');
    const stored = await trail.countDocuments();
    const entries = Array.from({ length: size - stored }, (_, index) => {
      const at = new Date(Date.now() - (stored + index) * 60_000);
      const name = `thing-${index % 500}`;
      const fields = [{ field: 'name', before: '"Before"', after: '"After"' }];
      return {
        _id: idFloor(at.getTime()).padEnd(24, '0'),
        at,
        actor: {
          via: oneOf('session', 'api_token', 'file'),
          name: 'Someone',
          person: oneOf(person, 'b', 'c', 'd'),
        },
        action: 'PATCH /api/agents/{name}',
        summary: 'Change an agent',
        outcome: 'done',
        changes: [
          { kind: oneOf('agents', 'teams', 'tools'), id: name, name, type: 'changed', fields },
        ],
      };
    });
    await trail.insertMany(entries);
  });
}
