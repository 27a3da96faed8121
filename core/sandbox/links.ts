import type { Credential } from '../connectors/credentials.ts';
import type { PackageWithSecrets } from '../connectors/local.ts';
import type { LocalConnector, LocalPackage } from '../connectors/model.ts';
import { canonicalJson } from '../json/canonical.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { UpstreamFailure } from '../upstream/failure.ts';
import { revealSecret, secretName } from '../vault/secrets.ts';
import type { Vault } from '../vault/vault.ts';
import { type Link, openLink } from './link.ts';
import type { SandboxStatus } from './model.ts';
import { type Plan, planOf } from './plan.ts';

export interface SignedPlan extends Plan {
  fingerprint: string;
}

/** The running sandboxes that this process can call, without asking anybody. */
export class SandboxLinks {
  readonly #snapshot: Snapshot;
  readonly #vault: Vault;
  readonly #plans = new WeakMap<LocalConnector, { revision: number; plan: SignedPlan }>();
  /** By the fingerprint of the plan, so that a call never reaches a server of an earlier one. */
  readonly #links = new Map<string, Link>();

  constructor(snapshot: Snapshot, vault: Vault) {
    this.#snapshot = snapshot;
    this.#vault = vault;
  }

  reveal(stdio: LocalPackage): PackageWithSecrets {
    const secrets: PackageWithSecrets['secrets'] = new Map();
    for (const part of [...stdio.env, ...stdio.argSecrets]) {
      const stored = 'secret' in part && this.#snapshot.secrets.get(secretName(part.secret));
      if (stored) secrets.set(part.secret, revealSecret(this.#vault, stored));
    }
    return { stdio, secrets };
  }

  planOf(connector: LocalConnector): SignedPlan {
    const { revision } = this.#snapshot;
    const cached = this.#plans.get(connector);
    if (cached?.revision === revision) return cached.plan;
    const unsigned = planOf(this.reveal(connector.stdio), connector.allows);
    const fingerprint = this.#vault.sign('sandbox plan', canonicalJson([connector.uid, unsigned]));
    const plan = { ...unsigned, fingerprint };
    this.#plans.set(connector, { revision, plan });
    return plan;
  }

  tokenOf(run: string): string {
    return this.#vault.sign('sandbox token', run);
  }

  held(connector: LocalConnector): Credential | undefined {
    return this.#links.get(this.planOf(connector).fingerprint)?.credential;
  }

  require(connector: LocalConnector): Credential {
    const credential = this.held(connector);
    if (credential) return credential;
    throw new UpstreamFailure('unreachable', 'The local server is not running.', false);
  }

  /** @returns whether the sandbox that the status names takes calls */
  async open({ fingerprint, secrets }: SignedPlan, { url, run }: SandboxStatus): Promise<boolean> {
    const link = url && run && (await openLink({ url, token: this.tokenOf(run) }, secrets));
    if (!link) return false;
    this.#links.get(fingerprint)?.close();
    this.#links.set(fingerprint, link);
    void link.lost.then(
      () => this.#links.get(fingerprint) === link && this.#links.delete(fingerprint),
    );
    return true;
  }

  drop(connector: LocalConnector): void {
    const { fingerprint } = this.planOf(connector);
    this.#links.get(fingerprint)?.close();
    this.#links.delete(fingerprint);
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
  }
}
