// The addresses that a client may sign in to: `/mcp`, and each bridge.
const DOOR = /^(\/mcp|\/internal\/mcp-proxy\/[\w-]{1,40})\/?(?:\?|$)/;
const LOOPBACK_NAMES = new Set(['localhost', '127.0.0.1', '[::1]']);

export const MAIN_DOOR = '/mcp';
export const SCOPE = 'mcp';

/** The door that a request's path leads to, in the one spelling that tokens name. */
export function doorAt(path: string): string | undefined {
  return DOOR.exec(path)?.[1];
}

export function bridgeOf(door: string): string | undefined {
  return door === MAIN_DOOR ? undefined : door.split('/').at(-1);
}

export function isLoopback({ protocol, hostname }: URL): boolean {
  return protocol === 'http:' && LOOPBACK_NAMES.has(hostname);
}

/** People type `localhost` for a Sluice that calls itself `127.0.0.1`, and clients compare. */
export function isOwnOrigin(url: URL, publicUrl: string): boolean {
  const own = new URL(publicUrl);
  return url.origin === own.origin || (isLoopback(url) && isLoopback(own) && url.port === own.port);
}

/** @param resource as a client names it, which for some is the origin alone */
export function doorNamed(resource: string, publicUrl: string): string | undefined {
  const url = URL.parse(resource);
  if (!url || !isOwnOrigin(url, publicUrl)) return undefined;
  return url.pathname === '/' ? MAIN_DOOR : doorAt(url.pathname);
}
