// A backup is a line of JSON, then frames. Each frame is its length and, compressed and encrypted,
// a collection's name and some of its documents in BSON. One with no name ends the file.
import { hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { z } from 'zod';
import { StartupError } from '../problem.ts';
import { decrypt, deriveKey, encrypt } from '../vault/cipher.ts';
import { type Ring, unwrapRing, vaultOf } from '../vault/ring.ts';

const FORMAT = 1;
const LENGTH_BYTES = 4;
const MAX_HEADER_BYTES = 1024 * 1024;
const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

const deflate = promisify(deflateRaw);
const inflate = promisify(inflateRaw);

const headerSchema = z.object({
  id: z.string(),
  takenAt: z.iso.datetime(),
  migrations: z.array(z.string()),
  /** The data keys, wrapped by the secret key. */
  ring: z.string(),
});

export type Header = z.infer<typeof headerSchema>;

export interface Frame {
  collection: string;
  /** BSON documents, end to end. */
  documents: Buffer;
}

/** A key for this header alone, so that no frame opens in another backup or under a changed header. */
function keyOf(ring: Ring, headerLine: Buffer): Buffer {
  return deriveKey(vaultOf(ring).keyFor('backup'), hash('sha256', headerLine));
}

export async function* encodeArchive(
  header: Header,
  ring: Ring,
  frames: AsyncIterable<Frame>,
): AsyncGenerator<Buffer> {
  const line = Buffer.from(`${JSON.stringify({ sluiceBackup: FORMAT, ...header })}\n`);
  const key = keyOf(ring, line);
  let position = 0;
  const encode = async ({ collection, documents }: Frame) => {
    const plain = Buffer.concat([Buffer.from(`${collection}\n`), documents]);
    const sealed = encrypt(key, await deflate(plain, { level: 1 }), String(position++));
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(sealed.length);
    return Buffer.concat([length, sealed]);
  };
  yield line;
  for await (const frame of frames) yield await encode(frame);
  yield await encode({ collection: '', documents: Buffer.alloc(0) });
}

/** A backup that has been read to its end, and found whole. */
export class Archive {
  readonly header: Header;
  readonly ring: Ring;
  readonly #file: FileHandle;
  readonly #key: Buffer;
  readonly #start: number;

  private constructor(file: FileHandle, line: Buffer, secretKeys: string[]) {
    this.header = parseHeader(line);
    const ring = unwrapRing(this.header.ring, secretKeys);
    if (!ring) {
      throw new StartupError(
        `The secret key does not open this backup. It needs the key that was in use on ${this.header.takenAt}, as SLUICE_SECRET_KEY or SLUICE_PREVIOUS_SECRET_KEY; if you gave that one, the file is damaged.`,
      );
    }
    this.ring = ring;
    this.#file = file;
    this.#key = keyOf(ring, line);
    this.#start = line.length;
  }

  static async check(file: FileHandle, secretKeys: string[]): Promise<Archive> {
    const first = await readAt(file, 0, MAX_HEADER_BYTES);
    const archive = new Archive(file, first.subarray(0, first.indexOf(NEWLINE) + 1), secretKeys);
    // Each frame is checked as it is read.
    const frames = archive.frames();
    while (!(await frames.next()).done);
    return archive;
  }

  async *frames(): AsyncGenerator<Frame> {
    let offset = this.#start;
    const take = async (length: number) => {
      const bytes = await readAt(this.#file, offset, length);
      if (bytes.length < length)
        throw new StartupError(`The backup is cut off or damaged after byte ${offset}.`);
      offset += length;
      return bytes;
    };
    for (let position = 0; ; position++) {
      const damaged = new StartupError(`The backup is damaged after byte ${offset}.`);
      const length = (await take(LENGTH_BYTES)).readUInt32BE();
      if (length > MAX_FRAME_BYTES) throw damaged;
      const plain = await this.#open(await take(length), position).catch(() => {
        throw damaged;
      });
      const cut = plain.indexOf(NEWLINE);
      if (cut === 0) break;
      yield { collection: plain.toString('utf8', 0, cut), documents: plain.subarray(cut + 1) };
    }
    if ((await readAt(this.#file, offset, 1)).length > 0)
      throw new StartupError(`The backup is damaged: it should end at byte ${offset}.`);
  }

  async #open(sealed: Buffer, position: number): Promise<Buffer> {
    return inflate(decrypt(this.#key, sealed, String(position)));
  }
}

export function* documentsIn({ documents }: Frame): Generator<Buffer> {
  for (let at = 0; at < documents.length; at += documents.readInt32LE(at))
    yield documents.subarray(at, at + documents.readInt32LE(at));
}

function parseHeader(line: Buffer): Header {
  let fields: unknown;
  try {
    fields = JSON.parse(line.toString());
  } catch {
    fields = undefined;
  }
  const format = z.object({ sluiceBackup: z.int() }).safeParse(fields).data?.sluiceBackup ?? 0;
  if (format > FORMAT)
    throw new StartupError('The backup is from a newer release: restore it with that.');
  const header = headerSchema.safeParse(fields).data;
  if (format !== FORMAT || !header)
    throw new StartupError(
      'This is not a backup of Sluice, or its beginning is cut off or damaged.',
    );
  return header;
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}
