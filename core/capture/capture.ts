import { type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';
import type { Draft } from '../organization/draft.ts';
import { governanceOf } from '../organization/governance.ts';
import { managedByFile } from '../organization/names.ts';
import type { CallRecord } from '../records/model.ts';
import type { Foundation } from '../services.ts';
import { within } from '../storage/database.ts';

const WRITE_TIMEOUT_MS = 5_000;

/** What a call sent and what came back, as masking and the rules left them. */
export interface Content extends JsonObject {
  arguments: Json;
  result?: Json;
  error?: Json;
}

export function switchCapture(draft: Draft, capture: boolean): void {
  const governance = governanceOf(draft.before);
  if (governance.isCaptureDeclared && governance.capture !== capture)
    throw managedByFile('capture');
  draft.put('governance', { ...governance, capture });
}

/** Keeps the content of calls, encrypted and apart from their records. */
export class Capture {
  readonly #foundation: Foundation;

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
  }

  get isOn(): boolean {
    return governanceOf(this.#foundation.organization.snapshot).capture;
  }

  /** Marks the record if it succeeds. Content is a diagnostic, so its loss fails no call. */
  async keep(record: CallRecord, content: Content): Promise<void> {
    const { log, payloads } = this.#foundation;
    try {
      await within(WRITE_TIMEOUT_MS, payloads.writeInBatch(contentPayload(record), content));
      record.captured = true;
    } catch (error) {
      log.warn({ err: error, request: record._id }, "A call's content could not be captured");
    }
  }

  async read(record: CallRecord): Promise<Content | undefined> {
    const content = await this.#foundation.payloads.read(contentPayload(record));
    return content === undefined ? undefined : (objectOrEmpty(content) as Content);
  }
}

function contentPayload({ _id }: CallRecord): string {
  return `request/${_id}/content`;
}
