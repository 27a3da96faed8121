// Runs a script in a network namespace, where each of the given ports of loopback leads to a Unix
// socket of the same name.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [script, folder, ...ports] = process.argv.slice(2);

for (const port of ports) {
  const server = createServer((socket) =>
    pipeline(socket, connect(join(folder, port)), socket, () => {}),
  );
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
}
const [code] = await once(spawn('sh', ['-ec', script], { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);
