import { Context } from '@temporalio/activity';
import { leaseSandbox, type Standing } from '../core/sandbox/lease.ts';
import type { SandboxState } from '../core/sandbox/model.ts';
import type { Services } from '../core/services.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface SandboxActivities {
  leaseSandbox(this: void, name: string): Promise<Standing>;
  runTrial(this: void, key: string): Promise<SandboxState>;
}

/** On the task queue of the worker that holds the lease. */
export interface HolderActivities {
  runSandbox(this: void, name: string): Promise<SandboxState>;
}

export function sandboxActivities(
  services: Services,
  ownQueue: { open(): Promise<unknown> },
): SandboxActivities {
  return {
    leaseSandbox: (name) =>
      withHeartbeat(async () => {
        const standing = await leaseSandbox(services, name);
        if (standing.holder === services.presence.processId) await ownQueue.open();
        return standing;
      }),
    runTrial: (key) => attend(services.sandboxes.host.runTrial(key)),
  };
}

export function holderActivities(services: Services): HolderActivities {
  return { runSandbox: (name) => attend(services.sandboxes.host.run(services, name)) };
}

/** A worker that stops, or that Temporal has given up on, lets go of the run without ending it. */
function attend(run: Promise<SandboxState>): Promise<SandboxState> {
  const dismissed = Context.current().cancelled.catch((): SandboxState => 'waiting');
  return withHeartbeat(() => Promise.race([run, dismissed]));
}
