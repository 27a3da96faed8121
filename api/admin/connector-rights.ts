// The connector routes' bodies, held against what the caller may do.
import { withPathSecrets } from '../../core/connectors/server-url.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import {
  adminsOnly,
  checkHost,
  managedConnector,
  managesSettings,
} from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import type { ServerForm } from './connector-forms.ts';

/** A list of what is allowed, so that a field added later starts closed. */
const OWNERS_FIELDS = new Set([
  'enabled',
  'timeout_s',
  'url',
  'url_secrets',
  'oauth',
  'transport',
  'auth',
  'token',
  'headers',
]);

/** A member's address gets no more trust than a published one, but its path may hold a secret. */
export function serverFor(principal: Principal, server: ServerForm): ServerForm {
  if (managesSettings(principal)) return server;
  if (!server.remote) throw adminsOnly('run a local server, because it runs code');
  return { remote: withPathSecrets(server.remote) };
}

export function editFor<Edit extends { url?: string; url_secrets?: Record<string, string> }>(
  snapshot: Snapshot,
  principal: Principal,
  name: string,
  edit: Edit,
): Edit {
  const { connection } = managedConnector(snapshot, principal, name);
  if (managesSettings(principal)) return edit;
  const closed = Object.keys(edit).find((field) => !OWNERS_FIELDS.has(field));
  if (closed) throw adminsOnly(`set ${closed}`);
  if (edit.url === undefined || edit.url === connection?.url) return edit;
  checkHost(snapshot, edit.url);
  const { url, urlSecrets } = withPathSecrets({ url: edit.url, urlSecrets: edit.url_secrets });
  return { ...edit, url, url_secrets: urlSecrets };
}
