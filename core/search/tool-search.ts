import { setImmediate as nextTurn } from 'node:timers/promises';
import MiniSearch from 'minisearch';
import { mayCall } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import { parseJson } from '../json/parse.ts';
import { objectOrEmpty, textOrNothing } from '../json/value.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { isMatched, type MatchedTool } from '../tools/model.ts';
import { termsOf } from './terms.ts';

const WEIGHTS = { name: 3, connector: 2, title: 2, description: 1, parameters: 0.5 };
/** Indexing gives way to calls this often. */
const SLICE_MS = 5;

type Entry = { id: string } & Record<keyof typeof WEIGHTS, string>;

/** One index of all approved tools, built on first use and from then on only corrected. */
export class ToolSearch {
  readonly #snapshot: Snapshot;
  readonly #index = new MiniSearch<Entry>({
    fields: Object.keys(WEIGHTS),
    tokenize: termsOf,
    searchOptions: { boost: WEIGHTS },
  });
  /** The hash at which each tool is indexed. */
  readonly #hashes = new Map<string, string>();
  #revision = -1;
  #updating: Promise<void> | undefined;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  /** Best first, and only those that the agent may call. */
  async find(agent: Agent, query: string, limit: number): Promise<MatchedTool[]> {
    const snapshot = this.#snapshot;
    while (this.#revision !== snapshot.revision)
      await (this.#updating ??= this.#update().finally(() => (this.#updating = undefined)));
    return this.#index
      .search(query)
      .values()
      .map(({ id }) => snapshot.tools.get(id as string))
      .filter((tool): tool is MatchedTool => tool !== undefined && mayCall(snapshot, agent, tool))
      .take(limit)
      .toArray();
  }

  async #update(): Promise<void> {
    const { revision } = this.#snapshot;
    const tools = this.#snapshot.tools.all().filter(isMatched);
    const current = new Map(tools.map((tool) => [tool.id, tool.declaration.hash]));
    for (const [id, hash] of this.#hashes) {
      if (current.get(id) === hash) continue;
      this.#index.discard(id);
      this.#hashes.delete(id);
    }
    let sliceEnd = performance.now() + SLICE_MS;
    for (const tool of tools) {
      if (this.#hashes.has(tool.id)) continue;
      this.#index.add(entryOf(tool));
      this.#hashes.set(tool.id, tool.declaration.hash);
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    this.#revision = revision;
  }
}

function entryOf({ id, name, connector, declaration }: MatchedTool): Entry {
  const definition = objectOrEmpty(parseJson(declaration.definition));
  const properties = objectOrEmpty(objectOrEmpty(definition.inputSchema).properties);
  const parameters = Object.entries(properties).flatMap(([parameter, schema]) => [
    parameter,
    textOrNothing(objectOrEmpty(schema).description),
  ]);
  return {
    id,
    name,
    connector,
    title: textOrNothing(definition.title ?? objectOrEmpty(definition.annotations).title) ?? '',
    description: textOrNothing(definition.description) ?? '',
    parameters: parameters.join(' '),
  };
}
