import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { parseJson } from '../../core/json/parse.ts';
import { levelsOf } from '../../core/rules/rulebook.ts';
import { NoticeQueue } from '../../core/screening/notice-queue.ts';
import { HelperPool } from '../../core/screening/pool.ts';
import { screen } from '../../core/screening/screen.ts';
import { Screener } from '../../core/screening/screener.ts';
import { Mask } from '../../core/vault/mask.ts';
import { seededRandom } from '../bench/scenario.ts';
import { rule } from './engine.ts';

const SECRET = 'a-secret-of-the-connector';
const GAPS = rule('gaps', 'detect', { regex: 'a.{0,400}a.{300}c' });
const SOMEONE = { agent: 'someone', connector: 'some-server' };

const stack = new DisposableStack();
afterAll(() => stack.dispose());
const closing = (opened) => stack.adopt(opened, () => opened.close());

const screening = (message, rules, phase = 'results') => ({
  message,
  kind: phase === 'results' ? 'result' : 'params',
  phase,
  masks: [new Mask([SECRET])],
  levels: levelsOf([rules], phase),
});

function crafted(length) {
  const random = seededRandom(1);
  return Array.from({ length }, () => (random() < 0.5 ? 'a' : 'b')).join('');
}

test('a helper decides as the process itself does', async () => {
  const pool = closing(new HelperPool());
  const rules = [
    rule('long', 'redact', { maxLength: 40 }),
    rule('stop', 'block', { regex: '^stop$' }),
    rule('digits', 'redact', { regex: '[0-9]{19}' }),
    rule('keys', 'detect', { secrets: true }),
  ];
  const words = ['stop', SECRET, 'token=a1b2c3d4e5', '\n', '\u2028', '\ud800', '😀', 'x'];
  const leaf = fc.oneof(
    fc.string({ unit: fc.constantFrom(...words), maxLength: 3 }),
    fc.constantFrom('1.0', '9007199254740993', '1234567890123456789').map((n) => parseJson(n)),
  );
  const values = fc.dictionary(
    fc.constantFrom('a', 'token', SECRET),
    fc.array(leaf, { maxLength: 2 }),
  );
  const outcome = ({ message, verdict }) => [
    JSON.stringify(message),
    verdict?.rule,
    verdict?.action,
  ];
  await fc.assert(
    fc.asyncProperty(values, fc.constantFrom('results', 'arguments'), async (value, phase) => {
      const given = screening({ arguments: value, structuredContent: value }, rules, phase);
      expect(outcome(await pool.screen(given, SOMEONE))).toEqual(outcome(screen(given)));
    }),
    { numRuns: 200 },
  );
});

test.each([
  ['one server', (index) => ({ agent: `agent-${index}`, connector: 'crafty' })],
  ['one agent', (index) => ({ agent: 'crafty', connector: `server-${index}` })],
])('texts from %s that take minutes to search keep nobody else waiting', async (_, partiesOf) => {
  const screener = closing(new Screener(new HelperPool(() => 600_000)));
  const slow = screening({ text: crafted(100_000).repeat(40) }, [GAPS]);
  const stuck = Array.from({ length: 5 }, (__, index) => screener.screen(slow, partiesOf(index)));
  const other = screener.screen(screening({ text: SECRET.repeat(5_000) }, [GAPS]), SOMEONE);

  const { message } = await Promise.race([...stuck, other]);
  expect(message.text).toBe('[secret]'.repeat(5_000));
  screener.close();
  await Promise.all(stuck.map((each) => expect(each).rejects.toThrow('helper')));
});

test('a search that runs out of time blocks, and the next message gets a new helper', async () => {
  const screener = closing(new Screener(new HelperPool((bytes) => (bytes > 1e6 ? 1 : 600_000))));
  const [slow, next] = await Promise.all(
    [crafted(100_000).repeat(40), 'x'.repeat(100_000)].map(async (text) =>
      screener.screen(screening({ text }, [GAPS]), SOMEONE),
    ),
  );
  expect(slow).toEqual({ verdict: { rule: GAPS, action: 'block' }, isUnread: true });
  expect(next.message.text).toHaveLength(100_000);
});

test('after short texts that were slow to search, their author alone is sent to a helper', () => {
  const screener = new Screener({ screen: () => 'sent to a helper' });
  const texts = crafted(1_000_000).match(/.{4000}/g);
  const isSent = (text, connector) =>
    screener.screen(screening({ text }, [GAPS]), { ...SOMEONE, connector }) === 'sent to a helper';
  expect(texts.some((text) => isSent(text, 'crafty'))).toBe(true);
  expect(isSent('x'.repeat(4_000), 'honest')).toBe(false);
});

test('messages that have waited a minute for a helper are refused, and later ones are not', async () => {
  const pool = closing(new HelperPool());
  const send = (text) => pool.screen(screening({ text }, [GAPS]), SOMEONE);
  const early = Promise.allSettled(['running', 'waiting', 'waiting too'].map(send));
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 61_000);
  const late = send('late');
  clock.mockRestore();
  expect((await early).map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected']);
  expect((await late).message.text).toBe('late');
});

/** The output of the command, however it ended. */
const outputOf = (...command) =>
  promisify(execFile)(command[0], command.slice(1)).then(
    ({ stdout }) => stdout,
    ({ stdout }) => stdout,
  );
const PARENT = [process.execPath, join(import.meta.dirname, 'helper-parent.ts')];

test('a helper that cannot start fails its own message alone', async () => {
  const withFewFiles = ['sh', '-c', 'ulimit -n 256 && exec "$@"', 'sh'];
  const output = await outputOf(...withFewFiles, ...PARENT, 'runOutOfDescriptors');
  expect(JSON.parse(output)).toEqual(['EMFILE', { message: { text: 'second' } }]);
});

test('a helper in the middle of a search ends with a parent that is killed', async () => {
  const pid = await outputOf(...PARENT, 'dieDuringSearch');
  expect(pid).toMatch(/^\d+$/);
  // One that has ended may be listed, as Z, until it is reaped.
  const isRunning = async () => /^\s*[^Z\s]/.test(await outputOf('ps', '-o', 'stat=', '-p', pid));
  onTestFinished(async () => {
    if (await isRunning()) process.kill(Number(pid), 'SIGKILL');
  });
  await expect.poll(isRunning).toBe(false);
});

test('notices behind a large one keep their order, and only a flood is dropped', async () => {
  const queue = new NoticeQueue();
  async function passedOf(notices) {
    const passed = [];
    const pass = (notice) => passed.push(notice);
    queue.add({ data: 'x'.repeat(2_000_000) }, async (notice) => notice, pass);
    for (const notice of notices) queue.add(notice, (given) => given, pass);
    await queue.pending;
    return passed.slice(1);
  }
  const flood = Array.from({ length: 100 }, () => ({ data: 'x'.repeat(400_000) }));
  const updates = Array.from({ length: 2_000 }, (_, index) => ({ uri: `file:///${index}` }));
  expect(await passedOf(flood)).toHaveLength(2);
  expect(await passedOf(updates)).toEqual(updates);
});
