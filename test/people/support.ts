import { expect } from 'vitest';

/** Sets a time in a stored row to a moment ago, as if that much time had passed. */
export async function backdate(sluice, id, field) {
  const revision = await sluice.withDatabase(async (database) => {
    const entries = database.collection('organization');
    const next = (await entries.findOne({ _id: 'revision' })).revision + 1;
    const past = new Date(Date.now() - 1).toISOString();
    await entries.updateOne(
      { _id: id },
      { $set: { revision: next, [`write.row.${field}`]: past } },
    );
    await entries.updateOne({ _id: 'revision' }, { $set: { revision: next } });
    return next;
  });
  expect(await sluice.admin.get('/api/config/status')).toMatchObject({ revision });
}

/** The reasons of the refusals of one kind that the trail holds. */
export async function refusals(sluice, what) {
  const { items } = await sluice.admin.get('/api/trail?outcome=refused&limit=1000');
  return items.filter(({ action }) => action === `refused ${what}`).map(({ reason }) => reason);
}
