import { Client, Connection } from '@temporalio/client';
import { mongo } from 'mongoose';

/** Every document of a Sluice's database, by collection. */
export function allDocuments(sluice) {
  return sluice.withDatabase(async (database) => {
    const collections = await database.collections();
    const entries = collections.map(async (collection) => [
      collection.collectionName,
      await collection.find().sort({ _id: 1 }).toArray(),
    ]);
    return Object.fromEntries(await Promise.all(entries));
  });
}

export async function withTemporal(sluice, use) {
  const connection = await Connection.connect({ address: sluice.env.TEMPORAL_ADDRESS });
  try {
    return await use(new Client({ connection, namespace: sluice.env.TEMPORAL_NAMESPACE }));
  } finally {
    await connection.close();
  }
}

/** As text to search, with all bytes spelled out, so that nothing hides in base64. */
export function searchable(value) {
  if (value instanceof mongo.Binary) return searchable(value.buffer);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('latin1');
  if (typeof value !== 'object' || value === null) return String(value);
  return Object.entries(value)
    .map(([key, member]) => `${key} ${searchable(member)}`)
    .join('\n');
}
