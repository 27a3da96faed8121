import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Agent } from '../access/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Foundation } from '../services.ts';
import { isSameToken } from '../vault/tokens.ts';
import type { Vault } from '../vault/vault.ts';
import { agentOfGrant } from './agents.ts';

const REMEMBERED_TOKENS = 20_000;
const KEY_PURPOSE = 'access tokens of clients';
/** How long after a data key is made some process may still sign with the one before. */
const ROTATION_SECONDS = 60;

export const TOKEN_FAULTS = {
  forged: 'Sluice did not issue this access token.',
  expired: 'The access token has expired.',
  wrong_audience: 'The access token is for another address.',
  revoked: "The access token's agent was revoked.",
};

export type TokenFault = keyof typeof TOKEN_FAULTS;

interface Claims {
  aud: string;
  exp: number;
  grant: string;
  /** Of the snapshot in which its issuer found the agent. */
  revision: number;
}

/** No key that Sluice makes looks like a JWT. */
export function looksLikeAccessToken(bearer: string): boolean {
  return bearer.startsWith('eyJ');
}

/**
 * Checks the access tokens of signed-in clients: JWTs under HS256, the only kind that Sluice issues,
 * so a token's own header is never read. The snapshot says whether one still counts.
 */
export class ClientTokens {
  readonly #vault: Vault;
  readonly #lifeSeconds: number;
  readonly #snapshot: Snapshot;
  readonly #publicUrl: string;
  readonly #genuine = new LRUCache<string, Claims>({ max: REMEMBERED_TOKENS });

  constructor({ organization, settings, vault }: Foundation) {
    this.#vault = vault;
    this.#lifeSeconds = settings.clientTokenSeconds;
    this.#snapshot = organization.snapshot;
    this.#publicUrl = settings.publicUrl;
  }

  get key(): Buffer {
    return this.#vault.keyFor(KEY_PURPOSE);
  }

  /** @param door where the token is shown, if that is a place to which clients can sign in */
  check(token: string, door: string | undefined): Agent | TokenFault {
    const claims = this.#claimsOf(token);
    if (!claims) return 'forged';
    if (claims.exp * 1000 <= Date.now()) return 'expired';
    if (door === undefined || claims.aud !== this.#publicUrl + door) return 'wrong_audience';
    return agentOfGrant(this.#snapshot, claims.grant) ?? 'revoked';
  }

  /** Whether it comes from a replica that knew more than this one does, such as its consent. */
  isAhead(token: string): boolean {
    return (this.#claimsOf(token)?.revision ?? -1) > this.#snapshot.revision;
  }

  /** The agent that a genuine token was issued to, whatever has become of either. */
  agentNameIn(token: string): string | undefined {
    return this.#claimsOf(token)?.grant.split('.')[0];
  }

  #claimsOf(token: string): Claims | undefined {
    // What was found genuine before a rotation is judged anew.
    const memory = `${this.#vault.current} ${token}`;
    const known = this.#genuine.get(memory);
    if (known) return known;
    const [header, payload = ''] = token.split('.', 2);
    const signed = `${header}.${payload}`;
    const signer = this.#vault.keysFor(KEY_PURPOSE).findLast(({ key }) => {
      const signature = createHmac('sha256', key).update(signed).digest('base64url');
      return isSameToken(token, `${signed}.${signature}`);
    });
    if (!signer) return undefined;
    const claims = JSON.parse(Buffer.from(payload, 'base64url').toString()) as Claims;
    // Whoever has a replaced key could claim any life for a token.
    const latest = signer.replacedAt / 1000 + ROTATION_SECONDS + this.#lifeSeconds;
    claims.exp = Math.min(claims.exp, latest);
    this.#genuine.set(memory, claims);
    return claims;
  }
}
