import { forgetConnector, removeConnector } from '../connectors/manage.ts';
import { lapseChannelsOf } from '../notices/channels.ts';
import type { Services } from '../services.ts';
import { manageable, requireAnotherOwner } from './manage.ts';
import type { Principal } from './model.ts';

/** One write ends all that acts in their name. What is left in other stores opens nothing. */
export async function removePerson(
  services: Services,
  remover: Principal,
  id: string,
): Promise<void> {
  const connectors = await services.organization.change((draft) => {
    const { before } = draft;
    requireAnotherOwner(draft, manageable(remover, draft.require('people', id)));
    draft.remove('people', id);
    lapseChannelsOf(draft, id);
    for (const token of before.apiTokensByPerson.all(id)) draft.remove('apiTokens', token.id);
    // Also those that the file declares, which cannot be applied again until it drops them.
    for (const agent of before.agentsByOwner.all(id)) draft.remove('agents', agent.id);
    const personal = before.connectorsByOwner.all(id);
    for (const connector of personal) removeConnector(draft, connector.id);
    return personal;
  });
  await Promise.all(connectors.map((deleted) => forgetConnector(services, deleted)));
}
