import { setTimeout as sleep } from 'node:timers/promises';
import { computeScopeUnion } from '@modelcontextprotocol/client';
import type { Connector } from '../connectors/model.ts';
import type { Foundation } from '../services.ts';
import { UpstreamFailure } from '../upstream/failure.ts';
import { Attempts } from './attempts.ts';
import { readChallenge } from './discovery.ts';
import { REQUEST_TIMEOUT_MS } from './fetch.ts';
import { HeldGrants } from './held.ts';
import { connectorServedBy, type Grant, grantIdOf, hasSameTokens, isUsable } from './model.ts';
import { GrantStore } from './store.ts';
import { revokeTokens } from './tokens.ts';
import { expiryMessage, type Standing, Upkeep } from './upkeep.ts';

/** How long a 401 asks for no renewal, once the server has refused a token that was just issued. */
const FUTILE_MS = 30_000;
const MAX_SCOPE_LENGTH = 4_096;

export interface OAuthWorkflows {
  /** Starts the grant's workflow if it has none, and tells it to look again. */
  lookAtGrant(id: string, connector: string): Promise<void>;
}

export interface Asking {
  /** Set for a check, which tries at once where a call would wait out the back-off. */
  insists?: boolean;
  /** Asks for this person's own account, and never for another. */
  person?: string;
}

/** Hands out each connector's grant, and each person's own, with a token that is fit to send. */
export class OAuthGrants {
  readonly attempts: Attempts;
  readonly #foundation: Foundation;
  readonly #store: GrantStore;
  readonly #held: HeldGrants;
  readonly #upkeep: Upkeep;
  readonly #renewing = new Map<string, Promise<Grant | undefined>>();
  readonly #futile = new Map<string, { grant: Grant; until: number }>();

  constructor(foundation: Foundation) {
    const { database, vault } = foundation;
    this.#foundation = foundation;
    this.attempts = new Attempts(database, vault);
    this.#store = new GrantStore(database, vault);
    this.#held = new HeldGrants(foundation, this.#store);
    this.#upkeep = new Upkeep(foundation, this.#store);
  }

  /** The latest that this process knows, whatever its state. */
  held(connector: Connector, person?: string): Grant | undefined {
    const grant = this.#held.get(grantIdOf(connector, person));
    const { snapshot } = this.#foundation.organization;
    return grant && connectorServedBy(grant, snapshot) ? grant : undefined;
  }

  async read(connector: Connector, person?: string): Promise<Grant | undefined> {
    await this.#held.reload(grantIdOf(connector, person));
    return this.held(connector, person);
  }

  /** Those of everybody who has connected an account of their own. */
  ownAccountsOn(connector: Connector): Grant[] {
    return this.#held
      .all()
      .filter(({ person, connectorUid }) => person && connectorUid === connector.uid)
      .flatMap(({ person }) => this.held(connector, person) ?? []);
  }

  /** Synchronous while the token is good. It rejects with an `UpstreamFailure` if there is none. */
  usable(connector: Connector, asking: Asking = {}): Grant | Promise<Grant> {
    const held = this.held(connector, asking.person);
    if (held && isUsable(held)) return held;
    return this.read(connector, asking.person).then((grant) =>
      grant && !isUsable(grant) ? this.#renewed(connector, grant, asking) : required(grant),
    );
  }

  /**
   * For a token that met a 401. It rejects like `usable`.
   * @returns nothing if there is no other token worth trying
   */
  async replace(
    connector: Connector,
    refused: Grant,
    { insists }: Pick<Asking, 'insists'> = {},
  ): Promise<Grant | undefined> {
    const asking = { insists, person: refused.person };
    const grant = required(await this.read(connector, asking.person));
    if (!hasSameTokens(grant, refused)) return this.usable(connector, asking);
    const futile = this.#futile.get(grant._id);
    const isFutile = futile && hasSameTokens(futile.grant, grant) && Date.now() < futile.until;
    // With no way to renew, one stray 401 must not end a token that may still be good.
    if (!grant.tokens.refresh || (isFutile && !insists)) return undefined;
    return this.#renewed(connector, grant, asking);
  }

  /** Keeps a server that refuses every token from costing a renewal for each call. */
  noteRefusedAgain(grant: Grant): void {
    this.#futile.set(grant._id, { grant, until: Date.now() + FUTILE_MS });
  }

  /** @returns whether the challenge asks for more scope, which the next authorization requests */
  async noteMissingScope(grant: Grant, challenge: string | undefined): Promise<boolean> {
    const { error, scope } = readChallenge(challenge);
    if (error !== 'insufficient_scope' || !scope) return false;
    const missing = computeScopeUnion(grant.missingScope, scope) ?? '';
    if (missing !== grant.missingScope && missing.length <= MAX_SCOPE_LENGTH)
      await this.#store.mark(grant, { missingScope: missing });
    return true;
  }

  async add(grant: Grant): Promise<void> {
    const owed: Grant = grant.client ? { ...grant, workflowOwed: true } : grant;
    const replaced = await this.#store.put(owed);
    this.#describe(grant, replaced, grant);
    this.#held.hold(grant._id, owed);
    if (owed.workflowOwed) this.#held.tellWorkflow(owed);
    // For one client, many servers revoke all of a person's tokens together, the new ones too.
    if (replaced && replaced.client?.information.client_id !== grant.client?.information.client_id)
      revokeTokens(this.#foundation.outbound, replaced).catch(() => {});
  }

  /** It never rejects: the mark is only for the person's page. */
  async noteRefused(grant: Grant, isRefused: boolean): Promise<void> {
    if (isRefused === (this.#held.get(grant._id)?.refused === true)) return;
    await (
      isRefused ? this.#store.mark(grant, { refused: true }) : this.#store.unmark(grant, 'refused')
    )
      .then(() => this.#held.reload(grant._id))
      .catch(() => {});
  }

  /** No call gets it from now on, however long the server takes to revoke it. */
  async disconnect(grant: Grant): Promise<void> {
    if (grant.client) await this.#store.mark(grant, { disconnected: true });
    else await this.#store.remove(grant);
    this.#describe(grant, grant, undefined);
    const left = await this.#held.reload(grant._id);
    if (left) this.#held.tellWorkflow(left);
  }

  /** Renews the grant if that is due, and revokes it if it serves no more. */
  tend(id: string): Promise<Standing> {
    return this.#upkeep.tend(id);
  }

  /** A renewal outlives a caller who hangs up, and cutting it off would lose a rotated token. */
  async renewalsStored(): Promise<void> {
    await Promise.allSettled(this.#renewing.values());
  }

  #describe({ connector, person }: Grant, before?: Grant, after?: Grant): void {
    const { trail, organization } = this.#foundation;
    const { people } = organization.snapshot;
    const [was, is] = [before, after].map(
      (grant) =>
        grant && {
          authorizedBy: people.get(grant.authorizedBy)?.email ?? grant.authorizedBy,
          authorizedAt: new Date(grant.authorizedAt).toISOString(),
          scope: grant.scope,
        },
    );
    trail.describe(person === undefined ? 'authorizations' : 'accounts', connector, was, is);
  }

  async #renewed(connector: Connector, seen: Grant, { insists }: Asking): Promise<Grant> {
    const isBackingOff = seen.failures > 0 && Date.now() < (seen.renewAt ?? 0) && !insists;
    if (!seen.expired && !isBackingOff) {
      // The renewal goes on without a caller who has waited long enough.
      const patienceMs = Math.min(REQUEST_TIMEOUT_MS, connector.timeoutSeconds * 1000);
      const patience = sleep(patienceMs, undefined, { ref: false });
      await Promise.race([this.#renewOnce(seen), patience]);
    }
    const grant = required(this.held(connector, seen.person));
    if (!hasSameTokens(grant, seen)) return grant;
    const cause = grant.error ?? 'The authorization server has not answered yet.';
    const message = `The connector's token could not be renewed, and Sluice keeps trying. ${cause}`;
    throw new UpstreamFailure('unreachable', message, false);
  }

  /** All who ask in one process share one turn at the lease. */
  #renewOnce(seen: Grant): Promise<Grant | undefined> {
    const key = `${seen.authorization} ${seen.renewals}`;
    let renewing = this.#renewing.get(key);
    if (!renewing) {
      renewing = this.#upkeep
        .renew(seen)
        .then((grant) => {
          if (grant) this.#held.tellWorkflow(grant);
          return this.#held.hold(seen._id, grant);
        })
        .finally(() => this.#renewing.delete(key));
      this.#renewing.set(key, renewing);
    }
    return renewing;
  }
}

function required(grant: Grant | undefined): Grant {
  if (grant && !grant.expired) return grant;
  const message = grant
    ? expiryMessage(grant)
    : 'This connector is not authorized, and an admin must authorize it.';
  throw new UpstreamFailure('unauthorized', message, false);
}
