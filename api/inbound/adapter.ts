// Where oidc-provider keeps each kind of thing.
import Provider, { type Adapter, type AdapterPayload, errors } from 'oidc-provider';
import { agentOfGrant } from '../../core/inbound/agents.ts';
import { doorNamed, SCOPE } from '../../core/inbound/resources.ts';
import type { Services } from '../../core/services.ts';

/** For a registration that nobody has consented to. */
const UNUSED_CLIENT_SECONDS = 7 * 86_400;
/** A client whose answer was lost, or that has two windows open, sends the same refresh again. */
const REPEAT_REFRESH_MS = 30_000;

const nothing = () => Promise.resolve(undefined);
const KEEPS_NOTHING: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

export function adapterFor(services: Services, kind: string): Adapter {
  // Sluice's own session says who is there, and an access token carries all that it needs.
  if (kind === 'Session' || kind === 'AccessToken') return KEEPS_NOTHING;
  return kind === 'Grant' ? agentsAsGrants(services) : stored(services, kind);
}

function stored({ clientStore: store }: Services, kind: string): Adapter {
  const isRefresh = kind === 'RefreshToken';
  const isOfGrant = isRefresh || kind === 'AuthorizationCode';
  return {
    ...KEEPS_NOTHING,
    upsert: (id, payload, seconds = UNUSED_CLIENT_SECONDS) =>
      store.put(kind, id, payload, {
        seconds,
        ...(isOfGrant && { grantId: payload.grantId, generation: payload.rotations }),
      }),

    async find(id) {
      const found = await store.get(kind, id);
      const sinceMs = found?.usedAt ? Date.now() - found.usedAt.getTime() : undefined;
      const consumed = sinceMs !== undefined && (!isRefresh || sinceMs > REPEAT_REFRESH_MS);
      return found && { ...found.value, ...(consumed && { consumed }) };
    },

    async consume(id) {
      // Two replicas may both have found a code unused.
      if (!(await store.use(kind, id)) && !isRefresh)
        throw new errors.InvalidGrant('authorization code already consumed');
    },

    destroy: (id) => store.remove(kind, id),
    revokeByGrantId: (grantId) => store.removeAllOf(grantId),
  };
}

function agentsAsGrants({ organization, settings, trail }: Services): Adapter {
  return {
    ...KEEPS_NOTHING,

    async find(grantId): Promise<AdapterPayload | undefined> {
      await organization.catchUp();
      const { client, owner } = agentOfGrant(organization.snapshot, grantId) ?? {};
      if (!client || !doorNamed(client.resource, settings.publicUrl)) return undefined;
      return {
        jti: grantId,
        accountId: owner,
        clientId: client.id,
        openid: { scope: 'offline_access' },
        resources: { [client.resource]: SCOPE },
      };
    },

    destroy(grantId) {
      const summary =
        Provider.ctx?.oidc.route === 'revocation'
          ? 'Revoked a client that signed out'
          : 'Revoked a client whose code or refresh token was used twice';
      const actor = { via: 'sluice', name: 'Sluice' } as const;
      return trail.attribute({ actor, action: 'revoke client', summary }, () =>
        organization.change((draft) => {
          const agent = agentOfGrant(draft.before, grantId);
          if (agent) draft.remove('agents', agent.id);
        }),
      );
    },
  };
}
