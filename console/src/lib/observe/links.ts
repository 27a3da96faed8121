import { page } from '$app/state';
import type { Dimension, Overview } from './figures.ts';

type Values = Record<string, string | null>;

function addressWith(path: string, values: Values): string {
  const search = new URLSearchParams(page.url.search);
  for (const [name, value] of Object.entries(values)) {
    if (value) search.set(name, value);
    else search.delete(name);
  }
  return `${path}?${search}`;
}

/** This overview with some of its address changed. */
export function overviewWith(values: Values): string {
  return addressWith('/overview', values);
}

/** The very requests that an overview counted, or some of them. */
export function requestsOf({ since, until }: Overview, values: Values = {}): string {
  return addressWith('/requests', { by: null, order: null, period: null, since, until, ...values });
}

/** Among connectors, a model goes by its resource id. */
export function filterFor(by: Dimension, name: string): Values {
  return { [by === 'connector' && name.startsWith('model:') ? 'resource' : by]: name };
}
