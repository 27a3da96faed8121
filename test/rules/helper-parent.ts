// Uses a helper process and meets with the mishap that its argument names. Prints what it saw.
import { subscribe } from 'node:diagnostics_channel';
import { closeSync, openSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { levelsOf } from '../../core/rules/rulebook.ts';
import { HelperPool } from '../../core/screening/pool.ts';
import { seededRandom } from '../bench/scenario.ts';

const pool = new HelperPool();
const rules = [{ id: 'gaps', action: 'detect', match: { regex: 'a.{0,400}a.{300}c' } }];
const levels = levelsOf([rules], 'results');
const screen = (text) =>
  pool.screen(
    { message: { text }, kind: 'result', phase: 'results', masks: [], levels },
    { agent: 'someone', connector: 'some-server' },
  );

async function dieDuringSearch() {
  let helper;
  subscribe('child_process', (started) => (helper = started.process));
  await screen('started');
  const random = seededRandom(1);
  const crafted = Array.from({ length: 100_000 }, () => (random() < 0.5 ? 'a' : 'b')).join('');
  const sent = helper.stdin.bytesWritten;
  void screen(crafted.repeat(40));
  while (helper.stdin.bytesWritten === sent || helper.stdin.writableLength > 0) await sleep(10);
  writeSync(1, String(helper.pid));
  process.kill(process.pid, 'SIGKILL');
}

async function runOutOfDescriptors() {
  const held = [];
  try {
    for (;;) held.push(openSync('/dev/null', 'r'));
  } catch {}
  const failure = await screen('first').catch(({ code }) => code);
  held.forEach((descriptor) => closeSync(descriptor));
  writeSync(1, JSON.stringify([failure, await screen('second')]));
  pool.close();
}

const mishaps = { dieDuringSearch, runOutOfDescriptors };
await mishaps[process.argv[2]]();
