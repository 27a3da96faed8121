import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { isConnected, openDatabase } from '../../core/storage/database.ts';

test('a start waits for a MongoDB that is slow to answer at first', async () => {
  const uri = new URL(process.env.SLUICE_TEST_MONGODB_URI);
  const target = { host: uri.hostname, port: Number(uri.port) };
  let connections = 0;
  const relay = createServer((inbound) => {
    inbound.on('error', () => {});
    onTestFinished(() => void inbound.destroy());
    if (connections++ === 0) return;
    inbound.pipe(connect(target).on('error', () => {})).pipe(inbound);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());

  uri.port = String(relay.address().port);
  const database = await openDatabase(uri.href, pino({ enabled: false }));
  expect(isConnected(database)).toBe(true);
  await database.close();
});
