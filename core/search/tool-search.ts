import { setImmediate as nextTurn } from 'node:timers/promises';
import { mayCall } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { isMatched, type MatchedTool, type Tool } from '../tools/model.ts';
import { Ranking } from './ranking.ts';
import { conceptsOf } from './vocabulary.ts';

/** Indexing gives way this often. A call needs several turns, and waits for a slice in each. */
const SLICE_MS = 1;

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
    const named = snapshot.toolsByPublicName.one(query.trim());
    const ranked = this.#ranking
      .best(conceptsOf(query), limit, (id) => isCallable(snapshot.tools.get(id)))
      .map((id) => snapshot.tools.get(id));
    return [...new Set([named, ...ranked])].filter(isCallable).slice(0, limit);
  }

  async #update(): Promise<void> {
    const { revision } = this.#snapshot;
    const tools = this.#snapshot.tools.all().filter(isMatched);
    let sliceEnd = performance.now() + SLICE_MS;
    const steps = this.#ranking.become(tools);
    while (!steps.next().done) {
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    this.#revision = revision;
  }
}
