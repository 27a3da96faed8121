import { Mask } from '../vault/mask.ts';
import type { RefusedHost } from './driver.ts';
import type { Refusal, Traces } from './model.ts';

const MAX_LINES = 200;
const MAX_LINE_LENGTH = 1_000;
const MAX_REFUSALS = 50;
// oxlint-disable-next-line no-control-regex
const COLOURS = /\u001b\[[\d;]*[A-Za-z]/g;

/** The end of what a server printed, and the hosts that it was refused, with its secrets masked. */
export class Journal {
  readonly #mask: Mask;
  readonly #output: string[];
  readonly #refusals: Map<string, Refusal>;

  constructor(secrets: string[], earlier: Partial<Traces> = {}) {
    // A host name arrives in lower case.
    this.#mask = new Mask([...secrets, ...secrets.map((secret) => secret.toLowerCase())]);
    // A variable may have been marked as secret only since.
    this.#output = earlier.output?.map(this.#mask.text) ?? [];
    this.#refusals = new Map(earlier.refusals?.map((refusal) => [keyOf(refusal), refusal]));
  }

  get traces(): Traces {
    return { output: [...this.#output], refusals: [...this.#refusals.values()] };
  }

  /** Masked before it is cut, since half a secret would no longer be found. */
  print(line: string): void {
    const masked = this.#mask.text(line.replace(COLOURS, ''));
    const kept = masked.length > MAX_LINE_LENGTH ? `${masked.slice(0, MAX_LINE_LENGTH)}…` : masked;
    if (this.#output.push(kept.toWellFormed()) > MAX_LINES) this.#output.shift();
  }

  refuse({ host, ...rest }: RefusedHost): void {
    const refusal = { ...rest, host: this.#mask.text(host) };
    const key = keyOf(refusal);
    const count = (this.#refusals.get(key)?.count ?? 0) + 1;
    this.#refusals.delete(key);
    this.#refusals.set(key, { ...refusal, count, lastAt: new Date() });
    const [oldest = ''] = this.#refusals.keys();
    if (this.#refusals.size > MAX_REFUSALS) this.#refusals.delete(oldest);
  }
}

function keyOf({ host, port }: RefusedHost): string {
  return `${host} ${port}`;
}
