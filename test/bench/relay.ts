// The least that a gateway with a durable record can do on the same libraries: no key, no validation,
// no rules, no seal. It shows what the machine allows.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import Koa from 'koa';
import { pino } from 'pino';
import getRawBody from 'raw-body';
import { Pool } from 'undici';
import { recordModel, RECORDS_COLLECTION } from '../../core/records/model.ts';
import { Batcher } from '../../core/storage/batcher.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { aRecord, freshMongoUri } from '../audit/ledger.ts';
import { replyTo } from './load.ts';

export async function startRelay(upstreamUrl) {
  const child = fork(import.meta.filename, [upstreamUrl]);
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}/mcp`, [Symbol.dispose]: () => child.kill() };
}

if (import.meta.main) {
  const { origin, pathname: path } = new URL(process.argv[2]);
  const upstream = new Pool(origin);
  const database = await openDatabase(freshMongoUri(), pino({ enabled: false }));
  await recordModel(database).createIndexes();
  const records = new Batcher((documents) =>
    database.db
      .command({ insert: RECORDS_COLLECTION, documents, writeConcern: { w: 'majority' } })
      .then(() => []),
  );

  const app = new Koa().use(async (ctx) => {
    const body = JSON.stringify(JSON.parse(await getRawBody(ctx.req, 'utf8')));
    const answer = JSON.parse(await replyTo(upstream, { path, method: 'POST', body }));
    await records.submit(aRecord());
    ctx.respond = false;
    ctx.res.statusCode = 200;
    ctx.res.end(JSON.stringify(answer));
  });
  const server = app.listen(0, '127.0.0.1', () => process.send(server.address().port));
  process.on('disconnect', () => process.exit());
}
