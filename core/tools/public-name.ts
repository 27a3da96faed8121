import { hash } from 'node:crypto';

const MAX_LENGTH = 64;
const SUFFIX_LENGTH = 8;
const UNSAFE = /[^A-Za-z0-9_-]/g;

/** Whether the tool's own name can be used as it is. */
export function hasPlainName(connector: string, tool: string): boolean {
  return connector.length + 2 + tool.length <= MAX_LENGTH && tool.search(UNSAFE) < 0;
}

/**
 * `<connector>__<tool>`, in the characters and length that every model API accepts. A name that
 * had to be changed ends in a hash of the original, so that `a.b` and `a:b` stay apart.
 */
export function choosePublicName(
  connector: string,
  tool: string,
  taken: ReadonlySet<string>,
): string {
  const plain = `${connector}__${tool}`;
  if (hasPlainName(connector, tool) && !taken.has(plain)) return plain;

  const stem = plain.replace(UNSAFE, '_').slice(0, MAX_LENGTH - SUFFIX_LENGTH - 1);
  for (let attempt = 0; ; attempt++) {
    const name = `${stem}_${hash('sha256', `${attempt}:${tool}`).slice(0, SUFFIX_LENGTH)}`;
    if (!taken.has(name)) return name;
  }
}
