import { wireClient } from '../../support/agent.ts';
import { setScene } from '../../support/scene.ts';
import { startSluice } from '../../support/sluice.ts';
import { median, printTable } from '../scenario.ts';

const KEYS = 50;

export default async function revocation() {
  await using sluice = await startSluice({ role: 'api' });
  await using second = await sluice.replica({ role: 'api' });
  await using third = await sluice.replica({ role: 'api' });
  await using scene = await setScene(sluice);

  const times = [];
  for (let index = 0; index < KEYS; index++) {
    const { name, key } = await sluice.admin.addAgent([`connector:${scene.name}`]);
    const callUntil = (status) =>
      Promise.all(
        [second, third].map(async (replica) => {
          const client = wireClient(replica, key, { bridge: scene.name });
          while ((await client.call('look')).status !== status);
        }),
      );
    await callUntil(200);
    const startedAt = performance.now();
    await Promise.all([sluice.admin.delete(`/api/agents/${name}`), callUntil(401)]);
    times.push(performance.now() - startedAt);
  }
  printTable('From asking one replica to revoke a key until two others refuse it', [
    { Keys: KEYS, 'Median, ms': median(times), 'Slowest, ms': Math.max(...times) },
  ]);
}
