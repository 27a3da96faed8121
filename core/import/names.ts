import { connectorName } from '../organization/names.ts';
import type { Target } from './model.ts';

const MAX_LENGTH = 40;

/** For an entry that was pasted without its name. */
export function nameAfter(target: Target): string {
  if (target.kind === 'stdio') {
    const [, scope, name = ''] = /^(?:@(.+)\/)?([^[]+)/.exec(target.package.name) ?? [];
    return scope && /^(?:mcp|server|mcp-server|cli)$/.test(name) ? scope : name;
  }
  const host = URL.parse(target.url)?.hostname ?? '';
  return (/[a-z]/.test(host) && (host.split('.').at(-2) ?? host)) || 'server';
}

/** The connector name nearest to an entry's. */
export function slugOf(name: string): string {
  const slug = (text: string): string =>
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .replace(/[^a-z\d]+/g, (gap) => (gap === '_' ? gap : '-'));
  // A name like a path says most at its end.
  const parts = name.split('/').filter(Boolean);
  const whole = slug(name);
  const fitted = trimmed(whole.length > MAX_LENGTH ? slug(parts.at(-1) ?? '') : whole, MAX_LENGTH);
  return connectorName.safeParse(fitted).success ? fitted : trimmed(`${fitted}-server`, MAX_LENGTH);
}

function trimmed(slug: string, length: number): string {
  return slug.replace(/^[-_]/, '').slice(0, length).replace(/[-_]$/, '');
}

/** Adds the name that it returns to `taken`. */
export function claimName(slug: string, taken: Set<string>): string {
  let name = slug;
  for (let number = 2; taken.has(name); number++)
    name = `${trimmed(slug, MAX_LENGTH - `-${number}`.length)}-${number}`;
  taken.add(name);
  return name;
}
