// From the connector routes' bodies to the domain's forms.
import type { z } from 'zod';
import type { ConnectionForm } from '../../core/connectors/connection-form.ts';
import type { LocalPackageForm } from '../../core/connectors/local.ts';
import type { Scope } from '../../core/connectors/model.ts';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Review, Tick } from '../../core/tools/review.ts';
import type * as contract from '../contract/connectors.ts';
import type { oauthForm } from '../contract/oauth.ts';

export type ServerForm =
  { remote: ConnectionForm; local?: never } | { local: LocalPackageForm; remote?: never };

export function serverOf(body: z.output<typeof contract.connectionForm>): ServerForm {
  const { url, stdio, url_secrets: urlSecrets, transport, auth, token, oauth, headers } = body;
  const ownAccounts = body.own_accounts;
  if (url !== undefined && !stdio) {
    const remote = { url, urlSecrets, transport, auth, token, headers, ownAccounts };
    return { remote: { ...remote, oauth: oauthOf(oauth) } };
  }
  if (!stdio || url) throw Problem.invalid('Give a url, or stdio for a local server; not both.');
  if (auth !== 'none' || token || oauth || urlSecrets || headers.length > 0)
    throw Problem.invalid('A local server takes its secrets in stdio.env, not as auth or headers.');
  if (ownAccounts)
    throw Problem.invalid('A local server is one process, so it has no own accounts.');
  const { entry, idle_stop_s: idle, ...rest } = stdio;
  return { local: { ...rest, entry: entry || undefined, idleStopSeconds: idle ?? undefined } };
}

export function oauthOf(form: z.output<typeof oauthForm> | undefined): ConnectionForm['oauth'] {
  return form && { clientId: form.client_id, clientSecret: form.client_secret, scope: form.scope };
}

export function scopeOf(
  { scope, team }: { scope: Scope['kind']; team?: string },
  principal: Principal,
): Scope {
  if ((scope === 'team') !== (team !== undefined))
    throw Problem.invalid('Give a team when the scope is "team", and only then.');
  if (team !== undefined) return { kind: 'team', team };
  return scope === 'personal'
    ? { kind: 'personal', owner: principal.id }
    : { kind: 'organization' };
}

export function reviewOf({
  action_type: actionType,
  hash,
  classification,
  approval,
  auto_execute: autoExecute,
}: z.output<typeof contract.review>): Review {
  return { actionType, hash, classification, approval, autoExecute };
}

export function ticksOf(ticks: z.output<typeof contract.ticks>): Tick[] | undefined {
  return ticks?.map((tick) =>
    typeof tick === 'string' ? { name: tick } : { name: tick.name, ...reviewOf(tick) },
  );
}
