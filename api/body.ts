import type { IncomingMessage } from 'node:http';
import getRawBody, { type RawBodyError } from 'raw-body';
import { NestingError } from '../core/json/parse.ts';
import { parseInSlices } from '../core/json/parse-in-slices.ts';
import type { Json } from '../core/json/value.ts';
import { Problem } from '../core/problem.ts';

const MAX_BODY_BYTES = 16 * 1024 * 1024;
const MAX_DEPTH = 128;
/** To find a fault's place takes a second parse, in one go. */
const MAX_LOCATED_BYTES = 1024 * 1024;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** @throws a `Problem`, with the code `invalid_json` if the body is not JSON at all */
export async function readJsonBody(
  request: IncomingMessage,
  limit = MAX_BODY_BYTES,
): Promise<Json> {
  if (!/^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Problem(
      415,
      'unsupported_media_type',
      'Send the body as Content-Type: application/json.',
    );
  }
  const bytes = await getRawBody(request, {
    limit,
    length: request.headers['content-length'],
  }).catch((error: RawBodyError) => {
    // Discarding the rest lets the client finish sending and read the refusal.
    request.resume();
    if (error.type !== 'entity.too.large') throw Problem.invalid('The body did not arrive whole.');
    throw new Problem(413, 'body_too_large', `The body is larger than ${limit / 1024 / 1024} MiB.`);
  });
  try {
    return await parseInSlices(utf8.decode(bytes), MAX_DEPTH);
  } catch (error) {
    if (error instanceof NestingError)
      throw new Problem(400, 'nested_too_deep', `The body's ${error.message}.`);
    const place = bytes.length <= MAX_LOCATED_BYTES && placeOfFault(bytes);
    throw new Problem(
      400,
      'invalid_json',
      `The body is not valid JSON${place ? ` (${place})` : ''}.`,
    );
  }
}

/** The first parse saw the text in slices, and so counted from the start of one. */
function placeOfFault(bytes: Buffer): string | undefined {
  try {
    JSON.parse(utf8.decode(bytes));
    return undefined;
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    return /\((line \d+ column \d+)\)$/.exec((error as Error).message)?.[1];
  }
}
