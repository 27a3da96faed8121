// Loaded before the runner: carries connections into the network namespace that stands for a pod's.
import { connect, createServer } from 'node:net';

createServer((outside) => {
  const inside = connect(Number(process.env.SLUICE_RUNNER_PORT), '127.0.0.1');
  outside.on('error', () => inside.destroy()).pipe(inside);
  inside.on('error', () => outside.destroy()).pipe(outside);
}).listen('/run/pod/socket');
