// Finds the credentials inside an argument, a variable or an address: by the name that they stand
// under, by their place, or by their shape. Every pattern takes time in step with the text.

export interface SecretSpan {
  start: number;
  end: number;
  /** What to call it, such as `api-key`. */
  label: string;
}

const SECRET_WORD =
  /(token|secret|passw(or)?d|passphrase|(api|access|auth|app|private|license)key)$|^(keys?|pass|pwd|pw|pat|credentials?|creds|auth|authorization|bearer|cookies?|sig|signature|jwt|dsn)$/;
/** `--no-auth` and `TOKEN_FILE` speak of a secret without holding one. */
const SWITCH_WORD = /^(no|use|enable|disable|skip|allow|require|max|min)$/;
const ABOUT_WORD =
  /^(file|path|dir|ur[il]|endpoint|host|port|domain|mode|type|method|scheme|provider|name|header|prefix|env|var|limit|ttl|timeout|enabled|scopes?|source|user(name)?|id)$/;
const IDENTIFIER_WORD = /^(id|ids|ref|tenant|project|workspace|org|account|model|commit|sha)$/;
const SETTING = /^(true|false|yes|no|on|off|none|null|auto|oauth2?|basic|bearer|\d{0,3})$/i;

const VENDOR_TOKEN =
  /^(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ|hf_|ntn_|sbp_|figd_|tvly-|pplx-|lin_api_).{12}/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const FILE_PATH = /^(?:[~.]{0,2}[\\/]|[a-z]:[\\/])/i;
const FILE_NAME = /\.(?:jsonc?|ya?ml|toml|md|txt|csv|db|sqlite3?|[jt]s|py)$/;

const AUTH_SCHEME = /^(?:bearer|basic|token|apikey) +/i;
const AUTHORITY = /:\/\/[^/?#\s"']*/g;
/** A password may hold any character unescaped, so it runs to the last "@". */
const URL_PASSWORD =
  /(?:(?<=:\/\/)[^\s/:]{0,256}:(?!\d{1,5}(?:[/?#]|$))([^\s"]{1,512})@|^[\w.-]{1,64}:(?!\/\/)(\S{1,512})@(?=tcp\(|[\w.-]+[:/]))/dg;
const URL_USER = /:\/\/([^\s/:@]{1,512})(?=[:@])(?::[^\s/@]{0,512})?@/dg;
const BEARER = /\b(?:Bearer|Basic) +([\w.~+/=-]{8,})/dg;
const KEY = /(?<![\w.%-])([\w.-]{1,80})(\\?["']? {0,8}[=:] {0,8})(?!\/\/)/g;
const FLAG_AND_VALUE = /(?<!\S)--([\w.-]{1,80}) {1,8}(?!--)("[^"]*"|'[^']*'|\S+)/g;
const QUOTED_VALUE = /\\"(.*?)(?:\\"|$)|"((?:[^"\\]|\\.)*)|'([^']*)/dsy;
const RUN = /[\w.~+/-]{16,}/g;
const RUN_IN_URL = /[\w.~+-]{16,}/g;

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

export function namesSecret(name: string): boolean {
  const words = wordsOf(name);
  return (
    words.some((word) => SECRET_WORD.test(word)) &&
    !SWITCH_WORD.test(words[0] ?? '') &&
    !ABOUT_WORD.test(words.at(-1) ?? '')
  );
}

/** @param name the flag, variable or header that the text is the value of */
export function secretSpans(text: string, name = ''): SecretSpan[] {
  if (namesSecret(name) && !SETTING.test(text))
    return [{ start: AUTH_SCHEME.exec(text)?.[0].length ?? 0, end: text.length, label: name }];
  return merged([
    ...placedSpans(text),
    ...namedSpans(text),
    ...flaggedSpans(text),
    ...shapedSpans(text, name),
  ]);
}

export function holdsSecret(name: string, value: string): boolean {
  return secretSpans(value, name).length > 0;
}

function* placedSpans(text: string): Generator<SecretSpan> {
  for (const match of text.matchAll(URL_PASSWORD)) yield captured(match, 'password');
  for (const match of text.matchAll(BEARER)) yield captured(match, 'token');
  for (const match of text.matchAll(URL_USER)) {
    if (isTokenShaped(match[1] ?? '')) yield captured(match, 'token');
  }
}

function captured(match: RegExpExecArray, label: string): SecretSpan {
  const [start = 0, end = 0] = match.indices?.slice(1).find(Boolean) ?? [];
  return { start, end, label };
}

/** `--key=…`, `?token=…`, `Password=…;`, `"apiKey": "…"` and `Authorization: …`. */
function* namedSpans(text: string): Generator<SecretSpan> {
  let readTo = 0;
  for (const { 0: lead, 1: key = '', index } of text.matchAll(KEY)) {
    const isUserOfUrl = text.startsWith('//', index - 2);
    if (index < readTo || isUserOfUrl || !namesSecret(key)) continue;
    const { start, end } = valueAt(text, index, index + lead.length);
    const value = text.slice(start, end);
    readTo = end;
    if (!SETTING.test(value))
      yield { start: start + (AUTH_SCHEME.exec(value)?.[0].length ?? 0), end, label: key };
  }
}

/** `--token …`, written as one argument. */
function* flaggedSpans(text: string): Generator<SecretSpan> {
  for (const { 1: flag = '', 2: value = '', 0: all, index } of text.matchAll(FLAG_AND_VALUE)) {
    const end = index + all.length;
    if (namesSecret(flag) && !SETTING.test(value))
      yield { start: end - value.length, end, label: flag };
  }
}

function valueAt(text: string, keyStart: number, start: number): Omit<SecretSpan, 'label'> {
  QUOTED_VALUE.lastIndex = start;
  const quoted = QUOTED_VALUE.exec(text);
  if (quoted) return captured(quoted, '');
  const before = text[keyStart - 1] ?? '';
  const ending = { '?': /[&#]/g, '&': /[&#]/g, ';': /;/g, '"': /[,}]/g }[before];
  if (ending) ending.lastIndex = start;
  return { start, end: ending?.exec(text)?.index ?? text.length };
}

function* shapedSpans(text: string, name: string): Generator<SecretSpan> {
  if (FILE_PATH.test(text) && !/^\/[A-Za-z\d+/]{30,}=+$/.test(text)) return;
  const withoutHosts = text.replace(AUTHORITY, (authority) => ':'.repeat(authority.length));
  for (const { 0: run, index } of withoutHosts.matchAll(withoutHosts === text ? RUN : RUN_IN_URL)) {
    const [, key = name] =
      /([\w-]+)["']? ?[=:] ?["']?$/.exec(text.slice(Math.max(0, index - 48), index)) ?? [];
    const isIdentifier = IDENTIFIER_WORD.test(wordsOf(key).at(-1) ?? '');
    if (VENDOR_TOKEN.test(run) || (!isIdentifier && isTokenShaped(run)))
      yield { start: index, end: index + run.length, label: 'token' };
  }
}

function isTokenShaped(run: string): boolean {
  if (run.length < 16) return false;
  if (VENDOR_TOKEN.test(run) || UUID.test(run)) return true;
  if (FILE_NAME.test(run)) return false;
  const count = (pattern: RegExp): number => run.match(pattern)?.length ?? 0;
  const switchesOften = count(/[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d/g) >= run.length / 5;
  const hasLongMixedPiece = run
    .split(/[^A-Za-z\d]/)
    .some((piece) => piece.length >= 16 && /\d/.test(piece) && /[a-z]/i.test(piece));
  return switchesOften || hasLongMixedPiece;
}

/** In order, with those that overlap made one. */
export function merged(spans: SecretSpan[]): SecretSpan[] {
  const result: SecretSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else if (span.end > span.start) result.push({ ...span });
  }
  return result;
}

/** Collects the secrets of one address or one list of arguments, each under a name of its own. */
export class SecretSlots {
  readonly values: Map<string, string>;

  constructor(named: Record<string, string> = {}) {
    this.values = new Map(Object.entries(named));
  }

  /** @returns the text with `{name}` in the place of each span */
  take(text: string, spans: SecretSpan[]): string {
    let result = '';
    let readTo = 0;
    for (const { start, end, label } of spans) {
      const stem =
        label
          .replace(/[^\w-]+/g, '-')
          .replace(/^-+/, '')
          .slice(0, 60) || 'secret';
      let name = stem;
      for (let number = this.values.size + 1; this.values.has(name); number++)
        name = `${stem}-${number}`;
      this.values.set(name, text.slice(start, end));
      result += `${text.slice(readTo, start)}{${name}}`;
      readTo = end;
    }
    return result + text.slice(readTo);
  }
}
