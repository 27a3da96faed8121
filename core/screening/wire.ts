// A process and its helper exchange pairs of lines: what to do or what was found, then the message.
import type { Readable } from 'node:stream';
import type { Phase } from '../rules/compile.ts';
import type { MessageKind } from '../rules/fields.ts';
import type { Rule, RuleAction } from '../rules/model.ts';

export interface Order {
  kind: MessageKind;
  phase: Phase;
  /** Of each mask. */
  secrets: string[][];
  /** Of each level. */
  rules: Rule[][];
}

export interface Finding {
  /** The rule is named by its place among those of all levels. */
  verdict?: { index: number; action: RuleAction };
  /** Only a message that has changed is sent back. */
  fate: 'unchanged' | 'changed' | 'blocked';
}

/** `node:readline` would also end a line at U+2028, which JSON leaves as it is. */
export function readPairs(stream: Readable, onPair: (head: string, message: string) => void): void {
  let head: string | undefined;
  let line = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const [first, ...others] = text.split('\n');
    line += first;
    for (const next of others) {
      if (head !== undefined) onPair(head, line);
      [head, line] = [head === undefined ? line : undefined, next];
    }
  });
}
