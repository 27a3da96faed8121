import type { Foundation } from '../services.ts';
import { type Grant, connectorServedBy, isSuspended, usesOAuth, usesOwnAccounts } from './model.ts';
import type { GrantStore } from './store.ts';

const REPAIR_EVERY_MS = 60_000;

/**
 * Every grant in memory, so that a call reads nothing from MongoDB. It follows their changes from
 * the first connector that needs one, and tells the workflow of each grant that stops or resumes serving.
 */
export class HeldGrants {
  readonly #foundation: Foundation;
  readonly #store: GrantStore;
  readonly #grants = new Map<string, Grant>();
  #isFollowing = false;
  #hasLookedOnce = false;

  constructor(foundation: Foundation, store: GrantStore) {
    this.#foundation = foundation;
    this.#store = store;
    foundation.organization.on('changed', () => this.#onOrganizationChanged());
  }

  get(id: string): Grant | undefined {
    return this.#grants.get(id);
  }

  all(): Grant[] {
    return [...this.#grants.values()];
  }

  /** Takes what was read from MongoDB, unless a later read has overtaken it. */
  hold(id: string, grant: Grant | undefined): Grant | undefined {
    const held = this.#grants.get(id);
    if (!grant) this.#grants.delete(id);
    else if (held?.authorization !== grant.authorization || held.renewals <= grant.renewals)
      this.#grants.set(id, grant);
    return this.#grants.get(id);
  }

  async reload(id: string): Promise<Grant | undefined> {
    return this.hold(id, await this.#store.read(id));
  }

  /** Nobody waits for Temporal: what does not reach it now is sent again by the repair. */
  tellWorkflow(grant: Grant): void {
    const { workflows, log, stopping } = this.#foundation;
    workflows
      .lookAtGrant(grant._id, grant.connector)
      .then(() => grant.workflowOwed && this.#store.unmark(grant, 'workflowOwed'))
      .catch((error: unknown) => {
        if (stopping.aborted) return;
        log.warn(
          { err: error, connector: grant.connector },
          'Temporal was not reached; calls renew the OAuth grant meanwhile',
        );
      });
  }

  #onOrganizationChanged(): void {
    if (this.#isFollowing) return this.#tellOfChanges();
    const connectors = this.#foundation.organization.snapshot.connectors.all();
    if (connectors.some(usesOAuth) || connectors.some(usesOwnAccounts)) this.#follow();
    // A grant may have outlived the last such connector while no process ran.
    else if (!this.#hasLookedOnce) this.#readAll().catch(() => {});
    this.#hasLookedOnce = true;
  }

  #follow(): void {
    const { stopping } = this.#foundation;
    this.#isFollowing = true;
    const repairing = setInterval(() => void this.#readAll().catch(() => {}), REPAIR_EVERY_MS);
    stopping.addEventListener('abort', () => clearInterval(repairing));
    repairing.unref();

    // One read after another, so that the last to be held is the latest. A missed one is mended
    // by the repair, or sooner by the 401 that a stale token meets.
    let reading: Promise<unknown> = Promise.resolve();
    void this.#store.watch((id) => {
      reading = reading
        .then<unknown>(() => (id === undefined ? this.#readAll() : this.reload(id)))
        .catch(() => {});
    }, stopping);
  }

  async #readAll(): Promise<void> {
    const gone = new Set(this.#grants.keys());
    for (const grant of await this.#store.readAll()) {
      gone.delete(grant._id);
      this.hold(grant._id, grant);
      if (grant.workflowOwed) this.tellWorkflow(grant);
    }
    for (const id of gone) this.#grants.delete(id);
    this.#tellOfChanges();
  }

  #tellOfChanges(): void {
    const { snapshot } = this.#foundation.organization;
    for (const grant of this.#grants.values()) {
      const { orphanedAt, suspendedAt } = grant;
      const isNews = connectorServedBy(grant, snapshot)
        ? (orphanedAt ?? suspendedAt)
        : !orphanedAt && !(suspendedAt && isSuspended(grant, snapshot));
      if (isNews) this.tellWorkflow(grant);
    }
  }
}
