import { setImmediate as nextTurn } from 'node:timers/promises';
import { mayCall } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { isMatched, type MatchedTool, type Tool } from '../tools/model.ts';
import { Ranking } from './ranking.ts';
import { conceptsOf } from './vocabulary.ts';

/** Indexing gives way to calls this often. */
const SLICE_MS = 5;

/** One index of all approved tools, built on first use and from then on only corrected. */
export class ToolSearch {
  readonly #snapshot: Snapshot;
  readonly #ranking = new Ranking();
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
    const isCallable = (tool?: Tool): tool is MatchedTool =>
      !!tool && mayCall(snapshot, agent, tool);
    const named = [snapshot.toolsByPublicName.one(query.trim())].filter(isCallable);
    const ranked = this.#ranking
      .rank(conceptsOf(query))
      .values()
      .map((id) => snapshot.tools.get(id))
      .filter(isCallable)
      .take(limit);
    return [...new Set([...named, ...ranked])].slice(0, limit);
  }

  async #update(): Promise<void> {
    const { revision } = this.#snapshot;
    const tools = this.#snapshot.tools.all().filter(isMatched);
    this.#ranking.retain(new Map(tools.map((tool) => [tool.id, tool.declaration.hash])));
    let sliceEnd = performance.now() + SLICE_MS;
    for (const tool of tools) {
      if (this.#ranking.has(tool.id)) continue;
      this.#ranking.add(tool);
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    this.#revision = revision;
  }
}
