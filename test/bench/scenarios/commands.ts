// The commands that operate an installation, on its own databases, with process start included.
import { mkdtempDisposable } from 'node:fs/promises';
import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSluice } from '../../support/sluice.ts';
import { seededOrganization, SMALL, spreadLoad, USUAL } from '../organization.ts';
import { printTable, timeEach } from '../scenario.ts';

export default async function commands() {
  const rows = [await measure(SMALL, 2_000), await measure(USUAL, 20_000)];
  printTable('Commands on the embedded databases, with every call captured: one run, ms', rows);
}

async function measure(size, calls) {
  await using stack = new AsyncDisposableStack();
  const time = async (run) => (await timeEach(1, run))[0];
  const organization = stack.use(await seededOrganization(size));
  const backup = join(stack.use(await mkdtempDisposable(join(tmpdir(), 'sluice-'))).path, 'backup');
  let sluice;
  const firstStart = await time(async () => {
    sluice = stack.use(await startSluice({ embedded: true }));
  });
  const command = (args, expected) =>
    time(async () => {
      const { code, stdout, stderr } = await sluice.command(args);
      if (code !== 0 || !stdout.includes(expected)) throw new Error(stdout + stderr);
    });

  const apply = await time(() => organization.applyTo(sluice, { capture: true }));
  await spreadLoad(sluice, organization, stack)((made) => made < calls);
  const recorded = async () => (await sluice.admin.get('/api/requests?limit=1')).total;
  const records = await recorded();
  const row = {
    'Connectors / tools / agents': organization.label,
    Calls: records,
    'First start': firstStart,
    'config:apply': apply,
    'secrets:rotate': await command(['secrets:rotate'], 'Every process uses data key'),
    backup: await command(['backup', backup], 'Saved'),
    'Backup, MB': statSync(backup).size / 1e6,
    Stop: await time(() => sluice.kill('SIGTERM')),
    restore: await command(['restore', backup, '--replace'], 'Restored'),
    Start: await time(() => sluice.start()),
  };
  if ((await recorded()) !== records) throw new Error('The restore lost records');
  return row;
}
