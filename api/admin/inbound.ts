import type { Context } from 'koa';
import type { Interaction } from 'oidc-provider';
import type { SignedInClient } from '../../core/access/model.ts';
import { admitClient, grantIdOf } from '../../core/inbound/agents.ts';
import { bridgeOf, doorNamed, MAIN_DOOR } from '../../core/inbound/resources.ts';
import { belongsTo } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { pageOf } from '../../core/storage/paging.ts';
import { compareNames } from '../../core/words.ts';
import type * as contract from '../contract/inbound.ts';
import { providerOf } from '../inbound/load.ts';
import { type Handlers, listOf } from './handler.ts';

interface OpenRequest {
  interaction: Interaction;
  client: SignedInClient;
}

async function openRequest(services: Services, ctx: Context, id: string): Promise<OpenRequest> {
  const provider = await providerOf(services);
  const interaction = await provider.interactionDetails(ctx.req, ctx.res).catch((error: Error) => {
    if (error.name !== 'SessionNotFound') throw error;
  });
  const client =
    interaction?.uid === id && (await provider.Client.find(String(interaction.params.client_id)));
  if (!client) {
    throw new Problem(
      404,
      'not_found',
      'This request was answered already, is over 30 minutes old, or was opened in another browser. Begin again in your client.',
    );
  }
  const { redirect_uri: redirectUri, resource } = interaction.params;
  return {
    interaction,
    client: {
      id: client.clientId,
      name: client.clientName ?? URL.parse(client.clientId)?.host ?? 'Unnamed client',
      redirectUri: String(redirectUri),
      resource: String(resource),
    },
  };
}

export const inboundHandlers: Handlers<typeof contract.inboundRoutes> = {
  'GET /api/clients': ({ query, principal, services }) => {
    const agents = services.organization.snapshot.agentsByOwner.all(principal.id);
    const page = pageOf(
      agents.flatMap(({ client, ...agent }) => (client ? { ...agent, name: client.name } : [])),
      query,
    );
    return listOf(
      page,
      page.items.map(({ name, id, team, createdAt }) => ({
        name,
        agent: id,
        team,
        created_at: createdAt,
      })),
    );
  },

  'GET /api/consents/{id}': async ({ params, principal, services, ctx }) => {
    const { client } = await openRequest(services, ctx, params.id);
    const door = doorNamed(client.resource, services.settings.publicUrl) ?? MAIN_DOOR;
    return {
      client: { name: client.name, published_by: URL.parse(client.id)?.host ?? null },
      redirect_uri: client.redirectUri,
      bridge: bridgeOf(door) ?? null,
      teams: services.organization.snapshot.teams
        .all()
        .filter((team) => belongsTo(principal, team.id))
        .map(({ id, name, allowance }) => ({ id, name, allowance }))
        .toSorted((a, b) => compareNames(a.name, b.name)),
    };
  },

  'POST /api/consents/{id}': async ({ params, body, principal, services, ctx }) => {
    const { interaction, client } = await openRequest(services, ctx, params.id);
    if (interaction.result) throw Problem.conflict('decided', 'This request was answered already.');
    if (body.decision === 'deny') {
      interaction.result = { error: 'access_denied', error_description: 'The person declined.' };
    } else {
      const { team, policy, authority } = body;
      const agent = await services.organization.change((draft) =>
        admitClient(draft, principal, client, { team, policy, authority }),
      );
      await services.clientStore.keepForGood('Client', client.id);
      interaction.result = {
        login: { accountId: principal.id },
        consent: { grantId: grantIdOf(agent) },
      };
    }
    await interaction.persist();
    return { continue_at: interaction.returnTo };
  },
};
