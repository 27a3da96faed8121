// A server's address as people paste it, with the secrets that it may hold taken out.
import { unescape } from 'node:querystring';
import { Problem } from '../problem.ts';
import type { SecretReference } from '../vault/secrets.ts';
import { looksSecret } from './headers.ts';
import type { Connection } from './model.ts';
import { SecretSlots, secretSpans } from './secret-spans.ts';

export const PLACEHOLDER = /\{([\w.-]+)\}/g;
/** Parsing a URL encodes the braces in its path. */
const ENCODED_PLACEHOLDER = /%7B([\w.-]+)%7D/gi;

interface TypedUrl {
  url: string;
  urlSecrets?: Record<string, string>;
}

/** Puts a value aside for the vault, or refuses with `missing` if there is none. */
export type KeepSecret = (
  slot: string,
  typed: string | undefined,
  missing: string,
) => SecretReference;

export function parseServerUrl(text: string): URL {
  const url = URL.parse(text.trim());
  if (url?.protocol === 'ws:' || url?.protocol === 'wss:') {
    throw Problem.invalid(
      "MCP does not run over WebSocket: use the server's http or https address.",
    );
  }
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw Problem.invalid('The url must be a whole address that starts with https:// or http://.');
  }
  url.hash = '';
  return url;
}

/** `https://user:password@host` means Basic authentication. */
export function takeUserInfo(url: URL): { name: string; value: string }[] {
  if (!url.username && !url.password) return [];
  const pair = unescape(`${url.username}:${url.password}`);
  url.username = url.password = '';
  return [{ name: 'Authorization', value: `Basic ${Buffer.from(pair).toString('base64')}` }];
}

/**
 * Turns a token in the path into a placeholder. A bare UUID stays: it is more often an id, which
 * must not be masked in the server's results.
 */
export function withPathSecrets<Typed extends TypedUrl>(typed: Typed): Typed {
  const [, origin, path, query] = /^(\s*\w+:\/\/[^/?#]*)([^?#]*)(.*)$/s.exec(typed.url) ?? [];
  if (!origin || !path) return typed;
  const address = origin + path;
  const spans = secretSpans(address).filter(
    ({ start, end }) =>
      start > origin.length && !/^[\da-f]{8}-[\da-f-]{27}$|[{}]/i.test(address.slice(start, end)),
  );
  if (spans.length === 0) return typed;
  const slots = new SecretSlots(typed.urlSecrets);
  const url = slots.take(address, spans) + query;
  return { ...typed, url, urlSecrets: Object.fromEntries(slots.values) };
}

/** Takes the values of the placeholders, and of query parameters that are named like secrets. */
export function takeUrlSecrets(
  url: URL,
  typed: TypedUrl,
  keep: KeepSecret,
): Pick<Connection, 'url' | 'urlSecrets'> {
  if (placeholdersIn(url.host).length > 0)
    throw Problem.invalid("Write the url's host out: only its path and query may hold a {name}.");
  const values = new Map(Object.entries(typed.urlSecrets ?? {}));
  const named = new Set([...placeholdersIn(typed.url), ...values.keys()]);
  const withBraces = (text: string) =>
    text.replace(ENCODED_PLACEHOLDER, (encoded, name: string) =>
      named.has(name) ? `{${name}}` : encoded,
    );

  url.search = withBraces(url.search);
  const used = new Set(placeholdersIn(withBraces(url.href)));
  const pairs = url.search
    .slice(1)
    .split('&')
    .map((pair) => {
      const [, key = '', value] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (!value || !looksSecret(key) || placeholdersIn(value).length > 0) return pair;
      const stem = key.replace(/[^\w.-]/g, '_');
      let name = stem;
      for (let number = used.size; used.has(name); number++) name = `${stem}-${number}`;
      used.add(name);
      values.set(name, unescape(value));
      return `${key}={${name}}`;
    });
  url.search = pairs.join('&');

  const stray = values.keys().find((name) => !used.has(name));
  if (stray !== undefined)
    throw Problem.invalid(`A value was given for {${stray}}, which is not in the url.`);
  const urlSecrets = [...used].toSorted().map((name) => ({
    name,
    secret: keep(
      `url.${name}`,
      values.get(name)?.trim(),
      `The value of ${name} in the url must be entered.`,
    ),
  }));
  return { url: withBraces(url.href), urlSecrets };
}

export function placeholdersIn(text: string): string[] {
  return Array.from(text.matchAll(PLACEHOLDER), ([, name = '']) => name);
}
