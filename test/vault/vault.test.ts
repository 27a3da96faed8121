import { createDecipheriv, hkdfSync } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Vault } from '../../core/vault/vault.ts';

const dataKey = Buffer.alloc(32, 1);
const vault = new Vault(dataKey);
const text = fc.string({ unit: 'grapheme' });

test('what is sealed opens only with its key and in its place', async () => {
  await fc.assert(
    fc.property(text, text, (value, place) => {
      const sealed = vault.seal(value, place);
      expect(vault.open(sealed, place)).toBe(value);
      expect(vault.seal(value, place)).not.toEqual(sealed);
      expect(() => vault.open(sealed, `${place}!`)).toThrow('authenticate');
      expect(() => new Vault(Buffer.alloc(32, 2)).open(sealed, place)).toThrow('authenticate');
    }),
  );
});

test('a change to any byte of the ciphertext is noticed', () => {
  const sealed = vault.seal('a token', 'here');
  for (let at = 2; at < sealed.length; at++) {
    const changed = Buffer.from(sealed.with(at, sealed[at] ^ 1));
    expect(() => vault.open(changed, 'here')).toThrow('authenticate');
  }
});

test('the stored format is a key number, a nonce, AES-256-GCM and its tag', () => {
  const sealed = vault.seal('a token', 'here');
  const key = Buffer.from(hkdfSync('sha256', dataKey, 'sluice', 'sealing', 32));
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(2, 14))
    .setAAD(Buffer.from('here'))
    .setAuthTag(sealed.subarray(-16));
  const plain = Buffer.concat([decipher.update(sealed.subarray(14, -16)), decipher.final()]);
  expect([sealed.readUInt16BE(), plain.toString()]).toEqual([1, 'a token']);
});
