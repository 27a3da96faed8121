import { createHmac } from 'node:crypto';
import { decrypt, deriveKey, encrypt } from './cipher.ts';

/** All that is sealed begins with the number of its data key. */
const NUMBER_BYTES = 2;

export interface DataKey {
  key: Buffer;
  madeAt: number;
}

/** Data keys are numbered from 1, oldest first. One seals, and every one opens. */
export class Vault {
  #dataKeys: DataKey[];
  #current = 1;
  readonly #derived = new Map<string, Buffer>();

  constructor(firstKey: Buffer) {
    this.#dataKeys = [{ key: firstKey, madeAt: 0 }];
  }

  /** The number of the key that seals. */
  get current(): number {
    return this.#current;
  }

  /** Keys above `current` only open: other processes may begin to use them at any moment. */
  hold(dataKeys: DataKey[], current = dataKeys.length): void {
    this.#dataKeys = dataKeys;
    this.#current = current;
    this.#derived.clear();
  }

  /** A key for one purpose alone. */
  keyFor(purpose: string, number = this.#current): Buffer {
    const name = `${number} ${purpose}`;
    let derived = this.#derived.get(name);
    if (!derived) {
      const dataKey = this.#dataKeys[number - 1];
      if (!dataKey) throw new Error(`The vault has no data key ${number}`);
      derived = deriveKey(dataKey.key, purpose);
      this.#derived.set(name, derived);
    }
    return derived;
  }

  /** Every key for a purpose, with the time at which a rotation replaced it, if one has. */
  keysFor(purpose: string): { key: Buffer; replacedAt: number }[] {
    return this.#dataKeys.map((_, index) => ({
      key: this.keyFor(purpose, index + 1),
      replacedAt: (index + 1 < this.#current && this.#dataKeys[index + 1]?.madeAt) || Infinity,
    }));
  }

  seal(text: string, context: string): Buffer {
    const number = Buffer.alloc(NUMBER_BYTES);
    number.writeUInt16BE(this.#current);
    return Buffer.concat([number, encrypt(this.keyFor('sealing'), Buffer.from(text), context)]);
  }

  open(sealed: Buffer, context: string): string {
    const key = this.keyFor('sealing', sealed.readUInt16BE());
    return decrypt(key, sealed.subarray(NUMBER_BYTES), context).toString();
  }

  /** The same in base64, for a field that holds text. */
  sealAsText(text: string, context: string): string {
    return this.seal(text, context).toString('base64');
  }

  openText(sealed: string, context: string): string {
    return this.open(Buffer.from(sealed, 'base64'), context);
  }

  isUnderCurrentKey(sealed: Buffer): boolean {
    return sealed.length >= NUMBER_BYTES && sealed.readUInt16BE() >= this.#current;
  }

  /**
   * The same on every replica, and not to be guessed from the database alone. Names are made of it,
   * so it stays the same through every rotation.
   */
  sign(purpose: string, text = ''): string {
    return createHmac('sha256', this.keyFor('signing', 1))
      .update(`${purpose}\0${text}`)
      .digest('base64url');
  }
}
