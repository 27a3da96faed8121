import type { IncomingHttpHeaders } from 'node:http';
import type { Call } from '../calls/call.ts';
import type { Ending } from '../calls/ending.ts';
import type { CallRecord } from '../records/model.ts';

export interface CallWatcher {
  /** Runs a call, and gives back its ending as it was. */
  around(call: Call, run: () => Promise<Ending>): Promise<Ending>;
  roundEnded(record: CallRecord): void;
}

export interface MetricsPage {
  token: string;
  contentType: string;
  text(): Promise<string>;
}

/** What an operator has switched on. `cli/telemetry.ts` fills it in, and by default it is empty. */
export class Telemetry {
  readonly watchers: CallWatcher[] = [];
  metrics: MetricsPage | undefined;
  /** Makes the calls of an HTTP request part of the trace that its headers name. */
  joinTrace: (<Result>(headers: IncomingHttpHeaders, serve: () => Result) => Result) | undefined;
  workflowPages: Record<'approval' | 'connector', (id: string) => string> | undefined;

  watch(call: Call, run: () => Promise<Ending>, index = 0): Promise<Ending> {
    const watcher = this.watchers[index];
    return watcher ? watcher.around(call, () => this.watch(call, run, index + 1)) : run();
  }

  roundEnded(record: CallRecord): void {
    for (const watcher of this.watchers) watcher.roundEnded(record);
  }
}
