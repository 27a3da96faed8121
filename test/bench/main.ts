import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { startSharedBackends } from '../support/backends.ts';
import { SEED } from './scenario.ts';

const known = readdirSync(new URL('scenarios', import.meta.url)).map((file) =>
  file.replace(/\.ts$/, ''),
);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no scenario "${unknown}". Choose from: ${known.join(', ')}.`);
  process.exit(1);
}

console.log(
  `Node ${process.version}, ${availableParallelism()} cores (${cpus()[0].model}), SLUICE_BENCH_SEED=${SEED}`,
);
const stopBackends = await startSharedBackends();
process.once('SIGINT', () => stopBackends().finally(() => process.exit(130)));
try {
  for (const name of asked.length > 0 ? asked : known) {
    const { default: run } = await import(`./scenarios/${name}.ts`);
    await run();
  }
} finally {
  await stopBackends();
}
process.exit();
