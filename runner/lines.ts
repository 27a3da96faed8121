import { EDGE_BYTES } from './edges.ts';
import { MAX_OUTPUT_LINE_BYTES, type RunnerEvent } from './protocol.ts';

const NEWLINE = 0x0a;

/** What is kept of a line that was too long to hold. */
export interface LongLine {
  bytes: number;
  head: string;
  tail: string;
}

export interface LineReader {
  write: (chunk: Buffer) => void;
  /** Gives a last line that has no newline. */
  end: () => void;
}

/** Splits bytes into lines, and never holds more than `maxBytes` of one. */
export function lineReader(
  maxBytes: number,
  onLine: (line: Buffer) => void,
  onLongLine: (line: LongLine) => void,
): LineReader {
  let parts: Buffer[] = [];
  let bytes = 0;
  let head: string | undefined;

  function hold(part: Buffer): void {
    parts.push(part);
    bytes += part.length;
    if (bytes <= maxBytes) return;
    const held = Buffer.concat(parts);
    head ??= held.toString('utf8', 0, EDGE_BYTES);
    parts = [Buffer.from(held.subarray(-EDGE_BYTES))];
  }

  function end(): void {
    const line = parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
    const long = head === undefined ? undefined : { bytes, head, tail: line.toString() };
    [parts, bytes, head] = [[], 0, undefined];
    if (long) onLongLine(long);
    else if (line.length > 0) onLine(line);
  }

  function write(chunk: Buffer): void {
    let start = 0;
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, start)) {
      hold(chunk.subarray(start, at));
      end();
      start = at + 1;
    }
    if (start < chunk.length) hold(chunk.subarray(start));
  }

  return { write, end };
}

/** A long line is left out whole, since a secret cut in two could no longer be masked. */
export function longLineNote(bytes: number): string {
  return `[A line of ${bytes} bytes is left out.]`;
}

export function outputOf(line: string): RunnerEvent {
  const bytes = Buffer.byteLength(line);
  return { type: 'output', line: bytes > MAX_OUTPUT_LINE_BYTES ? longLineNote(bytes) : line };
}

export function outputReader(print: (line: string) => void): LineReader {
  return lineReader(
    MAX_OUTPUT_LINE_BYTES,
    (line) => print(line.toString()),
    ({ bytes }) => print(longLineNote(bytes)),
  );
}
