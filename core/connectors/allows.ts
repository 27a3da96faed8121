import type { Draft } from '../organization/draft.ts';
import { editable } from '../organization/names.ts';
import { SERVER_REQUEST_KINDS, type ServerRequestKind } from './model.ts';

/** In one order and absent when empty, so that the same choice is never a change. */
export function storedAllows(kinds: ServerRequestKind[]): ServerRequestKind[] | undefined {
  return kinds.length > 0 ? SERVER_REQUEST_KINDS.filter((kind) => kinds.includes(kind)) : undefined;
}

export function setAllows(draft: Draft, name: string, kinds: ServerRequestKind[]): void {
  const connector = editable(draft.require('connectors', name));
  draft.put('connectors', { ...connector, allows: storedAllows(kinds) });
}
