import type { Tone } from './types.ts';

const SHOWN_MS = { success: 4_000, danger: 10_000 };
const MOST_SHOWN = 3;
let lastId = 0;

export const toasts = $state<{ id: number; message: string; tone: Tone }[]>([]);

export function toast(message: string, tone: keyof typeof SHOWN_MS = 'success'): void {
  const id = ++lastId;
  if (toasts.push({ id, message, tone }) > MOST_SHOWN) toasts.shift();
  setTimeout(() => {
    const index = toasts.findIndex((shown) => shown.id === id);
    if (index >= 0) toasts.splice(index, 1);
  }, SHOWN_MS[tone]);
}
