// Setting channels up: who may, and what becomes of their secrets.
import type { Draft } from '../organization/draft.ts';
import { holds, type Person, type Principal } from '../people/model.ts';
import { demand, forbidden, holdsOver } from '../people/permissions.ts';
import { Problem } from '../problem.ts';
import { newId } from '../storage/ids.ts';
import type { Vault } from '../vault/vault.ts';
import type { Address, MailServer, MailTarget, NoticeChannel, Target } from './model.ts';
import { type ChannelSecrets, secretsOf } from './secrets.ts';
import { newSigningKey } from './senders/webhook.ts';

const SETTINGS = 'organization.settings.manage';
const MOST_CHANNELS_A_SCOPE = 10;
const RETIRING_MS = 24 * 3_600_000;

/** A secret that is left out stays as it is. */
export type TargetForm =
  { kind: 'slack' | 'webhook'; url?: string } | (MailServer & { kind: 'email'; password?: string });

export interface Editing {
  draft: Draft;
  vault: Vault;
  editor: Principal;
}

/** A channel tells of a team's requests, so only those who may read them may point it anywhere. */
export function mayManage(
  viewer: Principal | Person,
  { team, target }: Pick<NoticeChannel, 'team'> & { target: Pick<Target, 'kind'> },
): boolean {
  if (!holdsOver(viewer, 'approvals.decide', { team })) return false;
  if (holds(viewer, SETTINGS)) return true;
  // A mail server may be any port of any host, which only an admin may have Sluice dial.
  return (
    team !== undefined &&
    target.kind !== 'email' &&
    holdsOver(viewer, 'team.members.manage', { team })
  );
}

/** To anyone else it does not exist. */
export function channelInReach(
  viewer: Principal,
  name: string,
  channel: NoticeChannel | undefined,
): NoticeChannel {
  if (!channel || !mayManage(viewer, channel)) throw Problem.notFound('notice channel', name);
  return channel;
}

export function addChannel(
  editing: Editing,
  { id, team, form }: { id: string; team?: string; form: TargetForm },
): NoticeChannel {
  const { draft, editor } = editing;
  demand(editor, 'approvals.decide', { team });
  if (!mayManage(editor, { team, target: form }))
    throw forbidden(
      `Team admins may add Slack and webhook channels for their team. Any other channel needs ${SETTINGS}.`,
    );
  if (team !== undefined) draft.require('teams', team);

  const siblings = draft.before.noticeChannels.all().filter((other) => other.team === team);
  const scope = team === undefined ? 'The organization' : `Team "${team}"`;
  if (siblings.length >= MOST_CHANNELS_A_SCOPE)
    throw Problem.conflict(
      'too_many_channels',
      `${scope} already has ${MOST_CHANNELS_A_SCOPE} channels, which is the limit.`,
    );
  if (form.kind === 'email' && siblings.some(({ target }) => target.kind === 'email'))
    throw Problem.conflict(
      'mail_channel_exists',
      `${scope} already has an e-mail channel, and a second would write to the same people.`,
    );

  const uid = newId();
  const target = targetOf(editing, uid, form);
  const createdAt = new Date().toISOString();
  return draft.add('noticeChannels', {
    id,
    uid,
    createdAt,
    team,
    enabled: true,
    target,
    ...keptBy(editor),
  });
}

export function editChannel(
  editing: Editing,
  id: string,
  { enabled, form }: { enabled?: boolean; form?: TargetForm },
): NoticeChannel {
  const { draft, editor } = editing;
  const channel = channelInReach(editor, id, draft.get('noticeChannels', id));
  if (form && form.kind !== channel.target.kind)
    throw Problem.invalid('A channel keeps its kind. Add another channel instead.');
  const target = form ? targetOf(editing, channel.uid, form, channel.target) : channel.target;
  const takesOver = isEnteredAnew(channel.target, target) || (channel.lapsed && enabled);
  return draft.put('noticeChannels', {
    ...channel,
    enabled: enabled ?? channel.enabled,
    target,
    ...(takesOver && keptBy(editor)),
  });
}

/** An edit of a mail channel repeats its server, which says nothing of who is behind that. */
function isEnteredAnew(was: Target, is: Target): boolean {
  if (was.kind !== 'email' || is.kind !== 'email') return is !== was;
  return is.host !== was.host || is.port !== was.port;
}

/** An address may lead to whoever entered it, so it is written to no longer than they may read. */
export function lapseChannelsOf(draft: Draft, id: string): void {
  const person = draft.get('people', id);
  for (const channel of draft.before.noticeChannels.all()) {
    if (channel.keeper !== id || (person && mayManage(person, channel))) continue;
    draft.put('noticeChannels', { ...channel, enabled: false, keeper: undefined, lapsed: true });
  }
}

function keptBy({ id, via }: Principal): Pick<NoticeChannel, 'keeper' | 'lapsed'> {
  return { keeper: via === 'admin_token' ? undefined : id, lapsed: undefined };
}

export function rotateSigningKey({ draft, vault, editor }: Editing, id: string): NoticeChannel {
  const channel = channelInReach(editor, id, draft.get('noticeChannels', id));
  const { target } = channel;
  if (target.kind !== 'webhook') throw Problem.invalid('Only a webhook has a signing secret.');
  const until = new Date(Date.now() + RETIRING_MS).toISOString();
  return draft.put('noticeChannels', {
    ...channel,
    target: {
      ...target,
      sealedSigningKey: secretsOf(vault, channel.uid).seal(newSigningKey()),
      retiring: { sealedSigningKey: target.sealedSigningKey, until },
    },
  });
}

function targetOf(
  { vault, editor }: Editing,
  uid: string,
  form: TargetForm,
  stored?: Target,
): Target {
  const secrets = secretsOf(vault, uid);
  if (form.kind === 'email')
    return mailTarget(secrets, form, stored?.kind === 'email' ? stored : undefined);
  if (form.url === undefined) {
    if (stored) return stored;
    throw Problem.invalid('Enter the address that notices are sent to.');
  }
  const address: Address = {
    host: new URL(form.url).host,
    sealedUrl: secrets.seal(form.url),
    trust: holds(editor, SETTINGS) ? 'admin' : 'public',
  };
  if (form.kind === 'slack') return { kind: 'slack', ...address };
  if (stored?.kind === 'webhook') return { ...stored, ...address };
  return { kind: 'webhook', ...address, sealedSigningKey: secrets.seal(newSigningKey()) };
}

function mailTarget(
  secrets: ChannelSecrets,
  { password, ...server }: Extract<TargetForm, { kind: 'email' }>,
  stored: MailTarget | undefined,
): MailTarget {
  if (!server.username) {
    if (password) throw Problem.invalid('Enter the user name that goes with the password.');
    return { ...server, username: undefined };
  }
  if (server.security === 'none')
    throw Problem.invalid('Sluice sends no password unencrypted. Choose STARTTLS or TLS.');
  if (password) return { ...server, sealedPassword: secrets.seal(password) };

  const isSameLogin = (['host', 'port', 'username'] as const).every(
    (field) => stored?.[field] === server[field],
  );
  if (stored && isSameLogin) return { ...server, sealedPassword: stored.sealedPassword };
  throw Problem.invalid(
    stored?.sealedPassword
      ? 'The stored password does not follow to another server or user. Enter it again.'
      : 'Enter the password that goes with the user name.',
  );
}
