import { hash } from '@node-rs/argon2';
import { expect } from 'vitest';

export const READER = { email: 'reader@example.com', password: 'a long enough password' };

/** Puts a person who may only read the catalog into the database. @returns their session cookie */
export async function signInAsReader(sluice) {
  const row = {
    id: 'reader',
    createdAt: new Date().toISOString(),
    name: 'Reader',
    email: READER.email,
    passwordHash: await hash(READER.password),
    permissions: ['catalog.read'],
  };
  const revision = await sluice.withDatabase(async (database) => {
    const entries = database.collection('organization');
    const next = (await entries.findOne({ _id: 'revision' })).revision + 1;
    await entries.insertOne({
      _id: 'people/reader',
      revision: next,
      write: { kind: 'people', id: row.id, row },
    });
    await entries.updateOne({ _id: 'revision' }, { $set: { revision: next } });
    return next;
  });
  expect(await sluice.admin.get('/api/config/status')).toMatchObject({ revision });
  const reply = await sluice.admin.request('POST', '/api/session', READER);
  return reply.headers.get('set-cookie').split(';')[0];
}
