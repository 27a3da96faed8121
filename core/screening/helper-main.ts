// A helper process: it screens one message after another, and ends when its input does.
import { constants, getPriority, setPriority } from 'node:os';
import { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { parseJson } from '../json/parse.ts';
import type { JsonObject } from '../json/value.ts';
import type { Rule } from '../rules/model.ts';
import { levelsOf } from '../rules/rulebook.ts';
import { Mask } from '../vault/mask.ts';
import { screen } from './screen.ts';
import { type Finding, type Order, readPairs } from './wire.ts';

/** A list is compiled once for as long as it is the same object. */
const lists = new LRUCache<string, Rule[]>({
  max: 64,
  memoMethod: (json) => JSON.parse(json) as Rule[],
});

// On a busy machine, small calls go first. This still leaves a third of an equal share.
setPriority(Math.min(getPriority() + 5, constants.priority.PRIORITY_LOW));

// A signal to the whole group must not fail the calls that the parent is still finishing.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

// If the parent is killed, nothing but another thread can end a search that would take minutes.
const WATCH_PARENT = `setInterval(() => {
  if (process.ppid !== ${process.ppid}) process.kill(process.pid, 'SIGKILL');
}, 500)`;
new Worker(WATCH_PARENT, { eval: true }).unref();

readPairs(process.stdin, (order, text) => {
  const { kind, phase, secrets, rules } = JSON.parse(order) as Order;
  const known = rules.map((list) => lists.memo(JSON.stringify(list)));
  const masks = secrets.map((each) => new Mask(each));
  const given = parseJson(text, Infinity) as JsonObject;
  const levels = levelsOf(known, phase);

  const { message, verdict } = screen({ message: given, kind, phase, masks, levels });
  const finding: Finding = {
    verdict: verdict && { index: known.flat().indexOf(verdict.rule), action: verdict.action },
    fate: message === given ? 'unchanged' : message ? 'changed' : 'blocked',
  };
  const changed = finding.fate === 'changed' ? JSON.stringify(message) : '';
  process.stdout.write(`${JSON.stringify(finding)}\n${changed}\n`);
});
