import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { freePort } from './ports.ts';

const PROGRAM = fileURLToPath(
  new URL(
    '../../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
    import.meta.url,
  ),
);

/** The reference server from npm, over `streamableHttp` or `sse`. */
export async function startEverything(transport = 'streamableHttp') {
  const port = await freePort();
  const child = spawn(process.execPath, [PROGRAM, transport], {
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => String(text).includes(`port ${port}`) && resolve());
    void exited.then(() => reject(new Error('server-everything did not start')));
  });
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return {
    url: `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
