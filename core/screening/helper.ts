// One helper process, as its parent sees it. A thread would not do: none can be stopped inside RE2.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { parseInSlices } from '../json/parse-in-slices.ts';
import type { JsonObject } from '../json/value.ts';
import { bytesIn, piecesOf, writeInSlices } from '../json/write-in-slices.ts';
import type { Screened, Screening } from './screen.ts';
import { type Finding, type Order, readPairs } from './wire.ts';

const PROGRAM = join(import.meta.dirname, 'helper-main.ts');
const IDLE_MS = 60_000;

type Child = ChildProcessByStdio<Writable, Readable, null>;
type Reply = [finding: string, message: string];

export class Helper {
  isStopped = false;
  #child: Child | undefined;
  #reply: PromiseWithResolvers<Reply | undefined> | undefined;
  #stopWhenIdle: NodeJS.Timeout | undefined;
  #failure: Error | undefined;

  /** The first message starts the process, so a start that fails is a rejection like any other. */
  async screen(screening: Screening, timeLimitMs: (bytes: number) => number): Promise<Screened> {
    const { message, kind, phase, masks, levels } = screening;
    const rules = levels.map((level) => level.rules.map(({ rule }) => rule));
    const order: Order = { kind, phase, rules, secrets: masks.map(({ secrets }) => secrets) };
    clearTimeout(this.#stopWhenIdle);
    const { stdin } = this.#child ?? (await this.#start());
    const pieces = piecesOf(await writeInSlices(message));
    const reply = await this.#exchange(stdin, order, pieces, timeLimitMs(bytesIn(pieces)));
    if (!reply) return unread(screening);

    const { verdict, fate } = JSON.parse(reply[0]) as Finding;
    const rule = verdict && rules.flat()[verdict.index];
    const changed = fate === 'changed' && ((await parseInSlices(reply[1], Infinity)) as JsonObject);
    return {
      message: fate === 'unchanged' ? message : changed || undefined,
      verdict: rule && { rule, action: verdict.action },
    };
  }

  stop(): void {
    this.isStopped = true;
    this.#child?.kill('SIGKILL');
  }

  async #start(): Promise<Child> {
    try {
      const child = (this.#child = spawn(process.execPath, ['--max-semi-space-size=16', PROGRAM], {
        env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE },
        // What it prints as it fails might quote a message.
        stdio: ['pipe', 'pipe', 'ignore'],
      }));
      // Out of file descriptors, it has no streams at all.
      await once(child, 'spawn');
      child.on('error', this.#fail).on('close', (code, signal) => {
        this.#fail(new Error(`A screening helper ended with ${signal ?? code}`));
      });
      child.stdin.on('error', () => {});
      readPairs(child.stdout, (...reply) => this.#reply?.resolve(reply));
      return child;
    } catch (error) {
      this.#fail(error as Error);
      throw error;
    }
  }

  readonly #fail = (error: Error) => {
    this.isStopped = true;
    this.#failure = error;
    this.#reply?.reject(error);
  };

  /** @returns nothing if the time has run out */
  async #exchange(
    stdin: Writable,
    order: Order,
    pieces: Buffer[],
    limitMs: number,
  ): Promise<Reply | undefined> {
    if (this.#failure) throw this.#failure;
    const reply = (this.#reply = Promise.withResolvers());
    const deadline = setTimeout(() => {
      reply.resolve(undefined);
      this.stop();
    }, limitMs);
    stdin.cork();
    for (const piece of [`${JSON.stringify(order)}\n`, ...pieces, '\n']) stdin.write(piece);
    stdin.uncork();
    try {
      return await reply.promise;
    } finally {
      this.#reply = undefined;
      clearTimeout(deadline);
      this.#stopWhenIdle = setTimeout(() => this.stop(), IDLE_MS).unref();
    }
  }
}

/** Nothing says which rule was slow, so the record names the first that could have been. */
function unread({ levels }: Screening): Screened {
  const rules = levels.flatMap((level) => level.rules).map(({ rule }) => rule);
  const rule = rules.find(({ match }) => match.regex !== undefined) ?? rules[0];
  if (!rule) throw new Error('A screening helper did not answer in time');
  return { verdict: { rule, action: 'block' }, isUnread: true };
}
