import type { Database } from '../storage/database.ts';

export async function collectionNames(database: Database): Promise<string[]> {
  const listed = await database
    .getClient()
    .db(database.name)
    .listCollections({ type: 'collection' }, { nameOnly: true })
    .toArray();
  return listed.map(({ name }) => name).filter((name) => !name.startsWith('system.'));
}
