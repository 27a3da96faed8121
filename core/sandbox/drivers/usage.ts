// bubblewrap has no cgroups, so its limits are watched from outside, where a server cannot stop it.
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { SandboxLimits } from '../driver.ts';

const SAMPLE_MS = 250;

/** @returns the limit that the sandbox went past, or nothing once `signal` ends the watch */
export async function watchUsage(
  initPid: number,
  { memoryBytes, pids }: SandboxLimits,
  signal: AbortSignal,
): Promise<'memory' | 'pids' | undefined> {
  while (!signal.aborted) {
    await delay(SAMPLE_MS, undefined, { ref: false });
    const statuses = await readStatuses(initPid).catch(() => []);
    const total = (field: string) => {
      const line = new RegExp(`^${field}:\\s*(\\d+)`, 'm');
      return statuses.reduce((sum, status) => sum + Number(line.exec(status)?.[1] ?? 0), 0);
    };
    if (total('Threads') > pids) return 'pids';
    if ((total('RssAnon') + total('RssShmem') + total('VmSwap')) * 1024 > memoryBytes)
      return 'memory';
  }
  return undefined;
}

async function readStatuses(initPid: number): Promise<string[]> {
  const root = `/proc/${initPid}/root`;
  // Until bubblewrap has changed its root, this would be the host's own /proc.
  await readdir(`${root}/opt/sluice/runner`);
  const pids = (await readdir(`${root}/proc`)).filter((name) => /^\d+$/.test(name));
  const statuses: string[] = [];
  for (const pid of pids)
    statuses.push(await readFile(`${root}/proc/${pid}/status`, 'utf8').catch(() => ''));
  return statuses;
}
