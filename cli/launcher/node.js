import { delimiter, dirname, join } from 'node:path';
import { condaPackage } from './conda.js';
import { SetupError } from './shell.js';

const OLDEST_NODE = '24.15';

/**
 * Finds a Node that can run Sluice, and puts it first on the PATH of all that follows.
 * @returns {string} the path of its binary
 */
export function provideNode() {
  const isRecent = process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0;
  const node = isRecent ? process.execPath : installNode();
  process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
  return node;
}

function installNode() {
  const prefix = condaPackage('nodejs', '24.16');
  if (prefix) return join(prefix, 'bin', 'node');
  throw new SetupError(
    `Sluice needs Node ${OLDEST_NODE} or newer and this is ${process.versions.node}: install it from nodejs.org, or install micromamba and Sluice will fetch its own.`,
  );
}

export const NODE_FLAGS = [
  // Left alone, V8's young generation grows to about 128 MB under load, and saves no time by it.
  '--max-semi-space-size=16',
  // V8 takes what calls in flight hold for long-lived, and then needs a full collection each second.
  '--no-allocation-site-pretenuring',
];
