import type { IncomingMessage, ServerResponse } from 'node:http';
import { eventText, KEEP_ALIVE, openEventStream } from '../event-stream.ts';

/** Progress is only a courtesy, so a reader that falls this far behind goes without. */
const MAX_UNREAD_BYTES = 1024 * 1024;

/** Answers one POST: as plain JSON if it can, as an event stream once something comes first. */
export class Responder {
  readonly headers: Record<string, string> = {};
  readonly #response: ServerResponse;
  readonly #mayStream: boolean;

  constructor(request: IncomingMessage, response: ServerResponse) {
    // Each call of a batch listens for the hang-up.
    this.#response = response.setMaxListeners(0);
    this.#mayStream = request.headers.accept?.includes('text/event-stream') ?? false;
  }

  onHangUp(listener: () => void): void {
    const response = this.#response;
    if (response.closed) listener();
    else response.once('close', () => response.writableEnded || listener());
  }

  notify(json: string): void {
    this.#stream(eventText('message', json));
  }

  keepAlive(): void {
    this.#stream(KEEP_ALIVE);
  }

  end(status: number, json?: string): void {
    const response = this.#response;
    if (response.headersSent) return void response.end(json && eventText('message', json));
    response.statusCode = status;
    for (const [name, value] of Object.entries(this.headers)) response.setHeader(name, value);
    if (json) response.setHeader('content-type', 'application/json');
    response.end(json);
  }

  #stream(text: string): void {
    const response = this.#response;
    if (!this.#mayStream || response.writableEnded || response.writableLength > MAX_UNREAD_BYTES)
      return;
    if (!response.headersSent) openEventStream(response, this.headers);
    response.write(text);
  }
}
