import { addAgents } from './agents.ts';
import { startCluster } from './cluster.ts';
import { planRounds, runRound } from './faults.ts';
import { until } from './patience.ts';
import { People } from './people.ts';
import { startVendors } from './vendors.ts';
import { lackingWork } from './work.ts';

const seconds = (since) => `${((Date.now() - since) / 1000).toFixed(1)} s`;
export const report = (line) => process.stderr.write(`${line}\n`);

/** Puts a cluster under load and through `count` faults, and leaves it running and at rest. */
export async function runChaos(count, folder, stack) {
  const startedAt = Date.now();
  const cluster = await startCluster(folder, stack);
  const vendors = await startVendors(cluster.apis[0], stack);
  const { agents, attempts } = await addAgents(cluster.apis);
  const people = new People(cluster.apis);
  await until('the last agent to reach both APIs', () =>
    Promise.all(cluster.apis.map(({ admin }) => admin.get(`/api/agents/${agents.at(-1).name}`))),
  );
  const run = { cluster, vendors, agents, attempts, people, faults: [], startedAt };

  const ending = new AbortController();
  const repeat = async (act) => {
    while (!ending.signal.aborted) await act();
  };
  const load = Promise.all([
    ...agents.map((agent) => repeat(() => agent.runErrand(ending.signal))),
    ...['approve', 'deny'].map((leaning) => repeat(() => people.decide(leaning))),
    repeat(() => people.raiseCap()),
  ]);
  try {
    for (const [number, kinds] of planRounds(count).entries()) {
      const faults = await runRound(kinds, number, run);
      run.faults.push(...faults);
      const { at } = faults[0];
      report(
        `${seconds(startedAt)}: fault ${run.faults.length}, ${kinds.join(' and ')}, from ${new Date(at).toISOString()}; all runs again after ${seconds(at)}`,
      );
    }
    await until('every kind of call to have worked', () => lackingWork(run).length === 0, 500);
  } catch (error) {
    // The checks say more about what went wrong than this does.
    run.stuck = error;
    report(error.message);
  }
  ending.abort();
  await load;
  report(`${seconds(startedAt)}: the load has ended, after ${attempts.length} requests`);
  return { ...run, endedAt: Date.now() };
}
