import { transform } from '../json/transform.ts';
import { isRawNumber, type Json } from '../json/value.ts';

const MARK = '[secret]';
/** Anything shorter turns up inside ordinary words, so it is masked only where it stands alone. */
const UNMISTAKABLE_LENGTH = 8;

/** Hides a connector's own secrets in what its server sends back. */
export class Mask {
  readonly #secrets: string[];
  readonly #pattern: RegExp | undefined;

  constructor(secrets: string[]) {
    this.#secrets = secrets;
    const spellings = new Set(secrets.flatMap(partsOf).filter(Boolean).flatMap(spellingsOf));
    const alternatives = [...spellings]
      .toSorted((a, b) => b.length - a.length)
      .map((text) =>
        text.length < UNMISTAKABLE_LENGTH
          ? `(?<![A-Za-z0-9])${RegExp.escape(text)}(?![A-Za-z0-9])`
          : RegExp.escape(text),
      );
    // Literals only, so the built-in engine cannot backtrack far.
    this.#pattern = alternatives.length > 0 ? new RegExp(alternatives.join('|'), 'g') : undefined;
  }

  /** For making the same mask in another process. */
  get secrets(): string[] {
    return this.#secrets;
  }

  readonly text = (text: string): string =>
    this.#pattern ? text.replace(this.#pattern, MARK) : text;

  json<Value extends Json>(value: Value): Value {
    return this.#pattern ? (transform(value, this.#leaf, this.text) as Value) : value;
  }

  readonly #leaf = (leaf: Json): Json => {
    if (typeof leaf === 'string') return this.text(leaf);
    if (typeof leaf !== 'number' && !isRawNumber(leaf)) return leaf;
    const digits = JSON.stringify(leaf);
    return digits.length >= UNMISTAKABLE_LENGTH && this.text(digits) !== digits ? MARK : leaf;
  };
}

/** A server that echoes "Bearer abc" may as well echo "abc", or the password inside "Basic …". */
function partsOf(secret: string): string[] {
  const [, scheme, credential] = /^([A-Za-z][\w-]*) +(\S+)$/.exec(secret) ?? [];
  if (!scheme || !credential) return [secret, ...cookieValuesOf(secret)];
  if (scheme.toLowerCase() !== 'basic') return [secret, credential];
  const pair = Buffer.from(credential, 'base64').toString();
  const colon = pair.indexOf(':');
  return [secret, credential, pair, pair.slice(colon + 1) || pair.slice(0, colon)];
}

function cookieValuesOf(secret: string): string[] {
  return secret
    .split(';')
    .map((pair) => pair.slice(pair.indexOf('=') + 1).trim())
    .filter((value) => value.length >= UNMISTAKABLE_LENGTH);
}

/** The forms that a value takes when a server prints it inside JSON, a URL or a header. */
function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  const plain = [secret, inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(secret), inForm];
  if (secret.length < UNMISTAKABLE_LENGTH) return plain;
  const urlSafe = inBase64(Buffer.from(secret));
  const standard = urlSafe.map((text) => text.replaceAll('-', '+').replaceAll('_', '/'));
  return [...plain, ...urlSafe, ...standard];
}

/** Alone, and at each of the three offsets in a longer text, less the digits shared with that text. */
function inBase64(secret: Buffer): string[] {
  const embedded = [0, 1, 2].map((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), secret]);
    const digitsOf = (length: number) => (length * 8) / 6;
    return bytes
      .toString('base64url')
      .slice(Math.ceil(digitsOf(offset)), Math.floor(digitsOf(bytes.length)));
  });
  return [secret.toString('base64url'), ...embedded];
}
