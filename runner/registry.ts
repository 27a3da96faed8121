import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import type { Package } from './protocol.ts';

const ASK_TIMEOUT_MS = 30_000;

/** Asks the package client where it would get the package, so that a mirror needs no setting. */
export async function askRegistry({ runner, name }: Package, client: string): Promise<string> {
  const ask = async (...args: string[]) => {
    const asking = promisify(execFile)(client, args, { cwd: tmpdir(), timeout: ASK_TIMEOUT_MS });
    asking.child.stdin?.end();
    return (await asking).stdout;
  };
  const scope = /^@[^/]+/.exec(name)?.[0];
  const answer =
    runner === 'npx'
      ? await ask('config', 'get', ...(scope ? [`${scope}:registry`] : []), 'registry')
      : await ask('pip', 'compile', '-', '--emit-index-url', '--no-header', '--offline');
  const url = new URL(/https?:\/\/\S+/.exec(answer)?.[0] ?? '');
  // Install scripts could read them.
  url.username = url.password = '';
  return url.href.replace(/\/?$/, '/');
}
