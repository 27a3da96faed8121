import { goto } from '$app/navigation';
import { ApiError } from '../api/client.ts';
import type { Body, Connector, TestedServer } from '../api/types.ts';
import { managesSettings } from '../session.ts';
import { type Tick, ticksFor } from '../tools/ticks.ts';
import { toast } from '../ui/toasts.svelte.ts';
import { leaveFor } from '../ui/unsaved.svelte.ts';

type Placing = Pick<Body<'POST /api/connectors'>, 'name' | 'scope' | 'team'>;

/** A connector on its way in, by any route: tested, its tools ticked, named, then added. */
export class Addition<Result extends { ok: boolean }> {
  name = $state('');
  scope = $state<Connector['scope']>(managesSettings() ? 'organization' : 'personal');
  team = $state('');
  ticks = $state.raw<Tick[]>([]);
  #lastTest = $state.raw<{ of: string; result: Result }>();
  #tickedFor?: string;
  readonly #typed: () => string;

  /** @param typed all that a test's result depends on */
  constructor(typed: () => unknown) {
    this.#typed = () => JSON.stringify(typed());
  }

  /** A result counts only for what was tested. */
  get result(): Result | undefined {
    return this.#lastTest?.of === this.#typed() ? this.#lastTest.result : undefined;
  }

  async test(request: () => Promise<Result>): Promise<Result> {
    const of = this.#typed();
    const result = await request();
    this.#lastTest = { of, result };
    return result;
  }

  /** Earlier ticks stand only if it is the same server. */
  offerTools(server: string, tools: TestedServer['tools']): void {
    this.ticks = ticksFor(tools, this.#tickedFor === server ? this.ticks : undefined);
    this.#tickedFor = server;
  }

  /** Then leads to the connector, or to its vendor. A tool that changed meanwhile is shown anew. */
  async add(
    request: (placing: Placing) => Promise<{ name: string; authorize_url?: string | null }>,
    testAgain: () => Promise<unknown>,
  ): Promise<void> {
    const { name, scope, team } = this;
    const placing = { name, scope, team: scope === 'team' ? team : undefined };
    const added = await request(placing).catch(async (error: unknown) => {
      if (error instanceof ApiError && error.code === 'tool_changed') await testAgain();
      throw error;
    });
    if (added.authorize_url) return leaveFor(added.authorize_url);
    toast(`Added ${added.name}.`);
    await goto(`/connectors/${added.name}`);
  }
}
