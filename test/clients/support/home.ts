import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fromConda } from './packages.ts';

const CONFINED = join(import.meta.dirname, 'confined.mjs');
const NO_NETWORK = ['--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--proc', '/proc'];
/** Nothing listens here, so a client that honours proxies gets nowhere without a namespace too. */
const DEAD_PROXY = 'http://127.0.0.1:1';

const bwrap = process.platform === 'linux' && fromConda('bubblewrap', '0.11.1', 'bwrap');
export const hasNamespaces = !!bwrap && spawnSync(bwrap, [...NO_NETWORK, 'true']).status === 0;

export const withoutNetwork = (command) => [bwrap, ...NO_NETWORK, '--die-with-parent', ...command];

/** A throw-away home, from which a client reaches the servers at `urls` and nothing else. */
export async function makeHome(urls) {
  const stack = new AsyncDisposableStack();
  const { path } = stack.use(await mkdtempDisposable(join(tmpdir(), 'sluice-client-')));
  const ports = urls.map((url) => new URL(url).port);
  for (const port of ports) {
    const server = createServer((socket) =>
      pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => {}),
    );
    await once(server.listen(join(path, port)), 'listening');
    stack.defer(() => void server.close());
  }

  return {
    path,
    write(name, content) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), content);
    },
    /**
     * Runs a shell script, with the folder `programs` first on its PATH.
     * @returns what it printed
     */
    async run(script, { programs, env, mayFail } = {}) {
      const [program, ...args] = hasNamespaces
        ? withoutNetwork(['node', CONFINED, script, path, ...ports])
        : ['sh', '-ec', script];
      const child = spawn(program, args, {
        cwd: path,
        env: {
          HOME: path,
          PATH: [programs ?? [], dirname(process.execPath), '/usr/bin', '/bin']
            .flat()
            .join(delimiter),
          HTTP_PROXY: DEAD_PROXY,
          HTTPS_PROXY: DEAD_PROXY,
          NO_PROXY: '127.0.0.1',
          DO_NOT_TRACK: '1',
          ...env,
        },
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      stack.defer(() => void child.kill('SIGKILL'));
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      if (code !== 0 && !mayFail) throw new Error(`Exit code ${code}: ${stdout}${stderr}`);
      return stdout || stderr;
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
