import { SERVER_REQUEST_KINDS, type ServerRequestKind } from './model.ts';

/** In one order and absent when empty, so that the same choice is never a change. */
export function storedAllows(kinds: ServerRequestKind[]): ServerRequestKind[] | undefined {
  return kinds.length > 0 ? SERVER_REQUEST_KINDS.filter((kind) => kinds.includes(kind)) : undefined;
}
