// Stands for a Sluice that a test kills: starts the sandbox described on stdin, and says so.
import { json } from 'node:stream/consumers';
import { chooseDriver } from '../../../cli/sandbox-driver.ts';
import { Outbound } from '../../../core/outbound/outbound.ts';

const { options, spec } = await json(process.stdin);
const ignore = () => {};
await chooseDriver({ ...options, outbound: new Outbound([]) }).start(
  { egress: [], token: 'token', temporary: false, ...spec },
  { stage: ignore, output: ignore, refused: ignore },
  new AbortController().signal,
);
console.log('started');
