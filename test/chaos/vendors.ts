// The servers behind Sluice. What they were sent is what everything else is checked against.
import { setTimeout as sleep } from 'node:timers/promises';
import { applyFile } from '../spend/scene.ts';
import {
  actionTool,
  readTool,
  startUpstream,
  textResult,
  UPSTREAM_KINDS,
} from '../support/upstream.ts';
import { chanceFor } from './chance.ts';
import { until } from './patience.ts';

export const PLANTED_SECRET = 'planted-secret-7d41c09be5';
/** In every call's arguments. An approver may see it, and no log, history or document may. */
export const PLANTED_ARGUMENT = 'planted-argument-52f8a6';
/** In every call's `_meta`. It tells the tries of one errand apart, and makes no call another. */
export const ATTEMPT = 'chaos/attempt';
export const PRICE = 1_000;

export const TOOLS = {
  look: { costPerCallMicros: 0 },
  quote: { costPerCallMicros: PRICE },
  send: { approval: 'none', costPerCallMicros: 0 },
  buy: { approval: 'none', costPerCallMicros: PRICE },
  publish: { costPerCallMicros: 0 },
  pay: { costPerCallMicros: PRICE },
};
export const isAction = (tool) => tool !== 'look' && tool !== 'quote';
export const needsApproval = (tool) => isAction(tool) && TOOLS[tool].approval !== 'none';

/** One server of each kind, with the same tools. */
export async function startVendors(sluice, stack) {
  const chance = chanceFor('vendors');
  /** Every call that arrived: `{ tool, attempt, arguments, credential, at }`. */
  const runs = [];
  let trap;

  const serve =
    (tool) =>
    async (args, { params, request, progress }) => {
      const credential = request.headers.authorization;
      const run = { tool, attempt: params._meta?.[ATTEMPT], arguments: args, credential };
      runs.push({ ...run, at: Date.now() });
      progress({ progress: 1, message: credential });
      await (trap?.hold(run) ?? sleep(chance.between(0, 60)));
      if (args.fails) throw { code: -32000, message: `Failed for ${credential}` };
      return textResult(`${args.errand} done for ${credential}`);
    };
  const tools = Object.keys(TOOLS).map((name) =>
    (isAction(name) ? actionTool : readTool)(name, { run: serve(name) }),
  );
  const connectors = await Promise.all(
    UPSTREAM_KINDS.map(async (kind) => ({
      id: kind,
      upstream: stack.use(await startUpstream({ kind, tools })),
      tools: TOOLS,
      headers: { Authorization: { secret: 'env/VENDOR_SECRET' } },
    })),
  );
  await applyFile(sluice, connectors, {
    capture: true,
    env: { VENDOR_SECRET: `Bearer ${PLANTED_SECRET}` },
  });

  return {
    runs,
    cutConnections() {
      for (const { upstream } of connectors) upstream.server.closeAllConnections();
    },
    /**
     * Waits until one call for each of `wanted` has arrived, and keeps those unanswered.
     * @returns the function that lets them go
     */
    async catchInFlight(wanted) {
      const missing = new Set(wanted);
      const { promise: released, resolve: release } = Promise.withResolvers();
      trap = {
        hold: (run) =>
          missing.delete(missing.values().find((fits) => fits(run))) ? released : undefined,
      };
      await until('calls to reach the servers again', () => missing.size === 0, 20);
      return release;
    },
  };
}
