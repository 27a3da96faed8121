// When two entries, or an entry and a connector, mean the same server.
import { hash } from 'node:crypto';
import { hasFixedAddress, type Item, type SyncedSource } from './model.ts';

const FILLER = new Set(['mcp', 'server', 'official', 'remote']);

/** Lower-case words, without those that any server might carry. */
export function tellingWords(name: string): string[] {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word));
}

/** Fit for a connector's name. It may be empty. */
export function slugOf(name: string): string {
  return tellingWords(name.normalize('NFKD').replace(/\p{M}/gu, ''))
    .filter((word) => /^[a-z0-9]+$/.test(word))
    .join('-')
    .slice(0, 36)
    .replace(/-$/, '');
}

/** The same from one sync to the next, and safe in a path. */
export function itemId(source: SyncedSource, name: string): string {
  return `${source}-${slugOf(name) || 'server'}-${hash('sha256', name).slice(0, 12)}`;
}

export function addressKey(url: string): string {
  const parsed = URL.parse(url.trim());
  return parsed ? parsed.origin + parsed.pathname.replace(/\/$/, '') + parsed.search : url;
}

export function addressesOf({ recipes }: Pick<Item, 'recipes'>): string[] {
  return [...new Set(recipes.filter(hasFixedAddress).map(({ url }) => addressKey(url)))];
}

/** What makes an item a duplicate of one from another source. */
export function hostsAndName(item: Pick<Item, 'title' | 'recipes'>): string[] {
  const name = tellingWords(item.title).join('');
  const hosts = addressesOf(item).map((address) => `host ${new URL(address).host}`);
  return name ? [...hosts, `name ${name}`] : hosts;
}
