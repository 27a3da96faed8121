import { Action } from '../api/action.svelte.ts';
import { api } from '../api/client.ts';

/** Sends the browser to the vendor's consent page. */
export function authorizeAction(connector: () => string): Action {
  return new Action(async () => {
    const params = { name: connector() };
    location.assign((await api('POST /api/connectors/{name}/authorize', { params })).authorize_url);
  });
}
