import type { Span } from './search.ts';

export interface Redaction extends Span {
  marker: string;
}

/** Removes all that any redaction covers. One that lies wholly inside others leaves no marker. */
export function redact(text: string, redactions: Redaction[]): string {
  let redacted = '';
  let done = -1;
  for (const { start, end, marker } of redactions.toSorted(
    (a, b) => a.start - b.start || b.end - a.end,
  )) {
    if (end <= done) continue;
    redacted += text.slice(Math.max(done, 0), start) + marker;
    done = end;
  }
  return redacted + text.slice(Math.max(done, 0));
}
