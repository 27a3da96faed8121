import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { bytesIn, type JsonText } from '../../core/json/write-in-slices.ts';
import { EVENT_END, eventStart, eventText, KEEP_ALIVE, openEventStream } from '../event-stream.ts';

/** Progress and logs are only a courtesy, so a reader that falls this far behind goes without. */
const MAX_UNREAD_BYTES = 1024 * 1024;

/** Where a call's notifications go, until it is answered. */
export interface Outlet {
  notify(json: string): void;
  keepAlive(): void;
  onHangUp(listener: () => void): void;
}

/** Answers one request: as plain JSON if it can, as an event stream once something comes first. */
export class Responder implements Outlet {
  readonly headers: Record<string, string> = {};
  readonly mayStream: boolean;
  readonly #response: ServerResponse;

  constructor(request: IncomingMessage, response: ServerResponse) {
    // Each call of a batch listens for the hang-up.
    this.#response = response.setMaxListeners(0);
    const { accept } = request.headers;
    this.mayStream = !!accept && (accept.includes('text/event-stream') || request.method === 'GET');
  }

  get isBehind(): boolean {
    return this.#response.writableLength > MAX_UNREAD_BYTES;
  }

  onHangUp(listener: () => void): void {
    const response = this.#response;
    if (response.closed) listener();
    else response.once('close', () => response.writableEnded || listener());
  }

  notify(json: string): void {
    if (!this.isBehind) this.send(json);
  }

  /** For what must not be dropped. */
  send(json: string): void {
    this.#stream(eventText('message', json));
  }

  keepAlive(): void {
    if (!this.isBehind) this.#stream(KEEP_ALIVE);
  }

  end(status: number, json?: JsonText): void {
    if (Array.isArray(json)) return this.#endInPieces(status, json);
    const response = this.#response;
    if (response.headersSent) return void response.end(json && eventText('message', json));
    this.#writeHead(status, json ? Buffer.byteLength(json) : 0);
    response.end(json);
  }

  hangUp(): void {
    this.#response.destroy();
  }

  #endInPieces(status: number, pieces: Buffer[]): void {
    const response = this.#response;
    const isStream = response.headersSent;
    if (isStream) response.write(eventStart('message'));
    else this.#writeHead(status, bytesIn(pieces));
    for (const piece of pieces) response.write(piece);
    response.end(isStream ? EVENT_END : undefined);
  }

  #writeHead(status: number, bytes: number): void {
    const headers: OutgoingHttpHeaders = { ...this.headers, 'content-length': bytes };
    if (bytes > 0) headers['content-type'] = 'application/json';
    this.#response.writeHead(status, headers);
  }

  #stream(text: string): void {
    const response = this.#response;
    if (!this.mayStream || response.writableEnded) return;
    if (!response.headersSent) openEventStream(response, this.headers);
    response.write(text);
  }
}
