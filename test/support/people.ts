import { adminClient, uniqueName } from './admin.ts';

export const PASSWORD = 'a long enough password';

export const tokenIn = (link) => new URL(link).hash.replace('#token=', '');

/** The admin API as the browser that got this reply would use it. */
export function signedInBy(sluice, reply) {
  const cookie = reply.headers
    .getSetCookie()
    .findLast((one) => one.includes('sluice_session_'))
    ?.split(';')[0];
  return { cookie, admin: adminClient(sluice.url, { cookie }) };
}

/**
 * Invites a person and has them join. `role` is `owner`, `admin`, `team_admin` or `member`, and
 * `team` the id of their team; other fields go to the invitation.
 * @returns `{ id, name, email, password, cookie, admin }`, with `admin` signed in as them
 */
export async function addPerson(sluice, { role = 'member', team, ...fields } = {}) {
  const name = uniqueName(role.replace('_', '-'));
  const isTeamAdmin = role === 'team_admin';
  const { link, ...person } = await sluice.admin.post('/api/people', {
    name,
    email: `${name}@example.com`,
    role: isTeamAdmin ? 'member' : role,
    teams: team ? [{ team, role: isTeamAdmin ? 'admin' : 'member' }] : [],
    ...fields,
  });
  const joined = await adminClient(sluice.url, {}).request('POST', '/api/join', {
    token: tokenIn(link),
    password: PASSWORD,
  });
  if (joined.status !== 200) throw new Error(`Joining failed: ${joined.text}`);
  return { ...person, password: PASSWORD, ...signedInBy(sluice, joined) };
}

/** Signs a browser's page in as such a person. */
export async function signInPage(page, { email, password }) {
  const reply = await page.request.post('/api/session', { data: { email, password } });
  if (!reply.ok()) throw new Error(`Signing in failed: ${await reply.text()}`);
}
