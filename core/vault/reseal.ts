import { resealChannel } from '../notices/secrets.ts';
import { SSO_ID } from '../people/sso/model.ts';
import type { Foundation } from '../services.ts';
import { referenceTo } from './secrets.ts';
import type { Vault } from './vault.ts';

interface SealedDocument {
  _id: string;
  sealed: string;
  session?: string;
}

interface Place {
  collection: string;
  encoding: BufferEncoding;
  contextOf: (document: SealedDocument) => string;
}

/** What lives for minutes (relayed messages, sign-ins under way, trials) is left to expire. */
const PLACES: Place[] = [
  { collection: 'oauth_grants', encoding: 'base64', contextOf: ({ _id }) => `grant ${_id}` },
  { collection: 'client_sign_ins', encoding: 'base64', contextOf: ({ _id }) => _id },
  { collection: 'session_wishes', encoding: 'base64url', contextOf: ({ session = '' }) => session },
];

export interface Resealed {
  resealed: number;
  /** The places of values that open with no key. */
  damaged: string[];
}

/** Seals values anew under the current key, and keeps count. */
class Resealer implements Resealed {
  resealed = 0;
  readonly damaged: string[] = [];
  readonly #vault: Vault;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** @returns nothing if the value is to stay as it is */
  bytes(sealed: Buffer, context: string): Buffer | undefined {
    if (this.#vault.isUnderCurrentKey(sealed)) return undefined;
    try {
      const fresh = this.#vault.seal(this.#vault.open(sealed, context), context);
      this.resealed++;
      return fresh;
    } catch {
      this.damaged.push(context);
      return undefined;
    }
  }

  text(sealed: string, context: string, encoding: BufferEncoding = 'base64'): string {
    return this.bytes(Buffer.from(sealed, encoding), context)?.toString(encoding) ?? sealed;
  }
}

export async function resealAll(foundation: Foundation): Promise<Resealed> {
  const { database, payloads } = foundation;
  const resealer = await resealRows(foundation);
  for (const { collection, encoding, contextOf } of PLACES) {
    const documents = database.collection<SealedDocument>(collection);
    for await (const document of documents.find()) {
      const { _id, sealed } = document;
      const fresh = resealer.text(sealed, contextOf(document), encoding);
      // Whatever replaced the value meanwhile is under the new key already.
      if (fresh !== sealed) await documents.updateOne({ _id, sealed }, { $set: { sealed: fresh } });
    }
  }
  await payloads.reseal((sealed, context) => resealer.bytes(sealed, context));
  return { resealed: resealer.resealed, damaged: resealer.damaged };
}

function resealRows({ organization, vault }: Foundation): Promise<Resealer> {
  return organization.change((draft) => {
    const resealer = new Resealer(vault);
    for (const secret of draft.before.secrets.all())
      draft.put('secrets', {
        ...secret,
        sealed: resealer.text(secret.sealed, referenceTo(secret)),
      });
    for (const provider of draft.before.identityProviders.all()) {
      const sealedSecret = provider.sealedSecret && resealer.text(provider.sealedSecret, SSO_ID);
      draft.put('identityProviders', { ...provider, sealedSecret });
    }
    const reseal = (sealed: string, context: string) => resealer.text(sealed, context);
    for (const channel of draft.before.noticeChannels.all())
      draft.put('noticeChannels', resealChannel(channel, reseal));
    return resealer;
  });
}
