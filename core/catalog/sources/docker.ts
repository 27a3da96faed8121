import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { isObject, type Json, type JsonObject, objectOrEmpty } from '../../json/value.ts';
import { DownloadFailure } from '../download.ts';
import { readDockerEntry } from './docker-entry.ts';
import type { SourceReader } from './reader.ts';

const PARSER_MEMORY_MB = 512;

async function parseYamlAside(bytes: Buffer): Promise<Json> {
  const thread = new Worker(new URL('yaml-thread.ts', import.meta.url), {
    workerData: new TextDecoder().decode(bytes),
    resourceLimits: { maxOldGenerationSizeMb: PARSER_MEMORY_MB },
  });
  try {
    const [document] = (await once(thread, 'message')) as [Json];
    return document;
  } catch {
    throw new DownloadFailure('Its answer cannot be read as YAML or JSON.');
  }
}

/** A `server.yaml`, from which Docker builds one entry, holds the same facts in other places. */
function asEntry(file: JsonObject): JsonObject {
  const { secrets, env, parameters } = objectOrEmpty(file.config);
  return {
    ...file,
    ...objectOrEmpty(file.about),
    ...objectOrEmpty(file.run),
    metadata: file.meta,
    upstream: objectOrEmpty(file.source).project,
    secrets,
    env,
    config: isObject(parameters) ? [{ ...parameters, name: file.name }] : [],
  };
}

function entriesOf(document: Json): [string, Json | undefined][] {
  const file = objectOrEmpty(document);
  if (isObject(file.registry)) return Object.entries(file.registry);
  if (typeof file.name === 'string' && file.about) return [[file.name, asEntry(file)]];
  throw new DownloadFailure('Its answer has no "registry" map of servers.');
}

export const dockerReader: SourceReader = {
  pageAddress: (address) => address,
  readPage: async (bytes) => ({
    readings: entriesOf(await parseYamlAside(bytes))
      .values()
      .map(([name, entry]) => readDockerEntry(name, entry)),
  }),
};
