// Renewing and revoking. Calls, checks and the workflow all come here, and take turns by one lease.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Foundation } from '../services.ts';
import { withCurrentSecret } from './client.ts';
import { asOAuthFailure, type OAuthFailure } from './failure.ts';
import {
  connectorServedBy,
  type Grant,
  type GrantState,
  hasLostItsGiver,
  hasSameTokens,
  isSuspended,
  type Issued,
  stateOf,
} from './model.ts';
import { type GrantStore, LEASE_MS } from './store.ts';
import { refreshTokens, revokeTokens } from './tokens.ts';

const LEASE_POLL_MS = 50;
const FIRST_RETRY_MS = 1_000;
const LONGEST_BACK_OFF_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** What the workflow learns. With no `lookAgainInMs`, it has nothing left to do. */
export interface Standing {
  state: GrantState | 'revoking';
  lookAgainInMs?: number;
}

export function expiryMessage({ error }: Pick<Grant, 'error'>): string {
  return `The connector's authorization has expired, and an admin must authorize it again. ${error}`;
}

export class Upkeep {
  readonly #foundation: Foundation;
  readonly #store: GrantStore;

  constructor(foundation: Foundation, store: GrantStore) {
    this.#foundation = foundation;
    this.#store = store;
  }

  /** Does whatever is due for a grant. */
  async tend(id: string): Promise<Standing> {
    const { organization } = this.#foundation;
    let grant = await this.#store.read(id);
    // Read after the grant, so that a connector which is absent is gone and not merely new.
    await organization.catchUp();
    if (grant && isSuspended(grant, organization.snapshot)) return this.#keepForADay(grant);
    if (grant && !connectorServedBy(grant, organization.snapshot)) return this.#retire(grant);
    if (grant && (grant.suspendedAt ?? grant.orphanedAt)) await this.#reinstate(grant);
    if (grant && (grant.renewAt ?? Infinity) <= Date.now()) grant = await this.renew(grant);
    if (!grant || grant.expired) return { state: stateOf(grant) };
    const dueInMs = (grant.renewAt ?? Infinity) - Date.now();
    return { state: stateOf(grant), lookAgainInMs: Math.ceil(clamp(dueInMs, 1, DAY_MS)) };
  }

  /**
   * Replaces the tokens of `seen`, unless somebody else has done so or has just failed to.
   * @returns the grant as it is stored afterwards
   */
  async renew(seen: Grant): Promise<Grant | undefined> {
    for (;;) {
      const grant = await this.#store.read(seen._id);
      if (!grant || grant.expired) return grant;
      if (!hasSameTokens(grant, seen) || grant.failures !== seen.failures) return grant;
      if (await this.#store.lease(grant)) await this.#refreshUnderLease(grant);
      else await sleep(LEASE_POLL_MS);
    }
  }

  async #refreshUnderLease(grant: Grant): Promise<void> {
    const prolong = () => void this.#store.prolongLease(grant).catch(() => {});
    const prolonging = setInterval(prolong, LEASE_MS / 3);
    try {
      await this.#refresh(withCurrentSecret(this.#foundation, grant));
    } finally {
      clearInterval(prolonging);
    }
  }

  async #refresh(grant: Grant): Promise<void> {
    let issued: Issued;
    try {
      issued = await refreshTokens(this.#foundation.outbound, grant);
    } catch (error) {
      const failure = asOAuthFailure(error, 'The renewal');
      this.#foundation.log.warn(
        { connector: grant.connector, cause: failure.message },
        'An OAuth grant could not be renewed',
      );
      return failure.kind === 'rejected'
        ? this.#expire(grant, failure.message)
        : this.#postpone(grant, failure);
    }
    // The old refresh token may be spent, so the new one is held until MongoDB takes it.
    for (;;) {
      try {
        return await this.#store.storeRenewal(grant, issued);
      } catch (error) {
        if (this.#foundation.stopping.aborted) throw error;
        await sleep(FIRST_RETRY_MS);
      }
    }
  }

  async #expire(grant: Grant, error: string): Promise<void> {
    const { health, organization } = this.#foundation;
    const failures = grant.failures + 1;
    if (!(await this.#store.release(grant, { expired: true, error, failures }))) return;
    const connector = connectorServedBy(grant, organization.snapshot);
    // One person's account says nothing of the connector.
    if (connector && grant.person === undefined)
      await health.noteRefusal(connector, expiryMessage({ error }));
  }

  async #postpone(grant: Grant, { message, retryAfterMs = 0 }: OAuthFailure): Promise<void> {
    const waitMs = Math.max(
      Math.min(FIRST_RETRY_MS * 2 ** grant.failures, LONGEST_BACK_OFF_MS),
      Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS),
    );
    await this.#store.release(grant, {
      error: message,
      failures: grant.failures + 1,
      renewAt: Date.now() + waitMs,
    });
  }

  /** Nobody changed the connector, so only the inbox tells the admins that it has stopped. */
  async #askForSuccessor(grant: Grant): Promise<void> {
    const {
      health,
      organization: { snapshot },
    } = this.#foundation;
    if (grant.person !== undefined) return;
    const connector = connectorServedBy({ ...grant, authorizedBy: undefined }, snapshot);
    if (!connector || !hasLostItsGiver(grant, connector, snapshot)) return;
    await health.noteRefusal(
      connector,
      'Whoever authorized it was removed, or no longer manages it: authorize it again.',
    );
  }

  /** A right is easily lost by mistake, as at a sign-in with no groups, and a revocation is final. */
  async #keepForADay(grant: Grant): Promise<Standing> {
    const { suspendedAt = Date.now() } = grant;
    const leftMs = suspendedAt + DAY_MS - Date.now();
    if (leftMs <= 0) return this.#retire(grant);
    await this.#askForSuccessor(grant);
    await this.#store.mark(grant, { suspendedAt });
    return { state: 'revoking', lookAgainInMs: leftMs };
  }

  async #reinstate(grant: Grant): Promise<void> {
    // A good check takes the connector out of the inbox.
    await this.#foundation.workflows.checkConnector(grant.connector);
    await this.#store.unmark(grant, 'orphanedAt');
    await this.#store.unmark(grant, 'suspendedAt');
  }

  /** Revokes a grant that serves no more. Through an outage it keeps trying for a day. */
  async #retire(grant: Grant): Promise<Standing> {
    const { outbound, log } = this.#foundation;
    // A renewal that is under way would leave new tokens behind.
    if (!(await this.#store.lease(grant)))
      return { state: 'revoking', lookAgainInMs: FIRST_RETRY_MS };
    await this.#askForSuccessor(grant);
    try {
      await revokeTokens(outbound, grant);
    } catch (error) {
      const { kind, message } = asOAuthFailure(error, 'The revocation');
      const { orphanedAt = Date.now() } = grant;
      const waitedMs = Date.now() - orphanedAt;
      if (kind === 'outage' && waitedMs < DAY_MS) {
        await this.#store.release(grant, { orphanedAt });
        return { state: 'revoking', lookAgainInMs: clamp(waitedMs, FIRST_RETRY_MS, HOUR_MS) };
      }
      log.warn({ connector: grant.connector, cause: message }, 'An OAuth grant was not revoked');
    }
    await this.#store.remove(grant);
    return { state: 'none' };
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
