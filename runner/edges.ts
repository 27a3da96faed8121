// What the two ends of a line say about its message. Every SDK puts an answer's id first or last.
export const EDGE_BYTES = 256;

const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const ID = String.raw`"id"\s*:\s*(\d+)`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${VERSION}\s*,\s*)?${ID}`, 'd');
const TRAILING_ID = new RegExp(String.raw`[,{]\s*${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`, 'd');
const OWN_REQUEST = /^\s*\{[^{]*"(method|params)"\s*:/;
const RESULT = new RegExp(String.raw`^\s*\{\s*(?:(?:${VERSION}|${ID})\s*,\s*)*"result"\s*:`);
const IS_RPC = new RegExp(VERSION);

/** @returns nothing for a request, since the server numbers those itself */
export function answeredId(head: string, tail: string): number | undefined {
  const found = OWN_REQUEST.test(head) ? null : (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail));
  return found ? Number(found[1]) : undefined;
}

/** A line that holds a result, cut around its id. Sluice parses it, so the runner need not. */
export function resultIn(line: Buffer): { id: number; before: Buffer; after: Buffer } | undefined {
  const tailAt = Math.max(0, line.length - EDGE_BYTES);
  const [head, tail] = [line.toString('latin1', 0, EDGE_BYTES), line.toString('latin1', tailAt)];
  // A carriage return would end a line of an event stream.
  if (!RESULT.test(head) || !IS_RPC.test(head + tail) || line.includes('\r')) return undefined;

  const leading = LEADING_ID.exec(head);
  const found = leading ?? TRAILING_ID.exec(tail);
  const [start, end] = found?.indices?.[1]?.map((at) => (leading ? at : tailAt + at)) ?? [];
  if (!found) return undefined;
  return { id: Number(found[1]), before: line.subarray(0, start), after: line.subarray(end) };
}
