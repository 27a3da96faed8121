import type { ServerResponse } from 'node:http';

export function openEventStream(response: ServerResponse, headers?: Record<string, string>): void {
  response.writeHead(200, {
    ...headers,
    'content-type': 'text/event-stream',
    'cache-control': 'no-cache, no-transform',
    'x-accel-buffering': 'no',
  });
}

/** `data` is one line, as JSON text always is. */
export function eventText(name: string, data: string): string {
  return eventStart(name) + data + EVENT_END;
}

export function eventStart(name: string): string {
  return `event: ${name}\ndata: `;
}

export const EVENT_END = '\n\n';
export const KEEP_ALIVE = ':\n\n';
