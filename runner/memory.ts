// V8 lets tens of megabytes of spent buffers pile up before it collects them, in every sandbox.
import { getHeapStatistics } from 'node:v8';

const CHECK_EVERY_BYTES = 256 * 1024;
const GARBAGE_BYTES = 4 * 1024 * 1024;

let uncheckedBytes = 0;
let liveBytes = 0;

/** Call it for each chunk that passes through the runner. */
export function collectIfDue(chunk: Buffer): void {
  uncheckedBytes += chunk.length;
  if (uncheckedBytes < CHECK_EVERY_BYTES) return;
  uncheckedBytes = 0;
  const held = heldBytes();
  // Buffers are freed a little after a collection, so the low point may come later.
  liveBytes = Math.min(liveBytes, held);
  if (held < liveBytes + GARBAGE_BYTES) return;
  // Most of it is young, and a full collection takes longer than a megabyte does to pass.
  globalThis.gc?.({ type: 'minor' });
  if (heldBytes() < liveBytes + GARBAGE_BYTES) return;
  globalThis.gc?.();
  liveBytes = heldBytes();
}

function heldBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}
