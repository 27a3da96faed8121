import { keyFields } from '../access/agents.ts';
import type { Agent } from '../access/model.ts';
import { OWNER_ID } from '../people/model.ts';
import { newId } from '../storage/ids.ts';
import { environmentValue } from './environment.ts';
import type { Place } from './place.ts';
import { ownEntries, type Planning, requireTeam } from './planning.ts';
import type { AgentEntry } from './schema.ts';

export function planTeams(planning: Planning): void {
  const { draft, declared } = planning;
  for (const [entry] of ownEntries(planning, 'teams', declared.teams)) {
    draft.put('teams', {
      uid: newId(),
      createdAt: new Date().toISOString(),
      ...draft.get('teams', entry.id),
      id: entry.id,
      source: 'file',
      name: entry.name ?? entry.id,
      allowance: [...new Set(entry.allowance)],
      spendCap: entry.spendCap,
    });
  }
}

export function planAgents(planning: Planning): void {
  const entries = ownEntries(planning, 'agents', planning.declared.agents);
  for (const [entry, place] of entries) planAgent(planning, entry, place);

  // One key opens one agent, whichever side keeps the other.
  const { draft } = planning;
  const ids = new Set([
    ...draft.before.agents.all().map(({ id }) => id),
    ...entries.map(([{ name }]) => name),
  ]);
  const byKey = Map.groupBy(ids, (id) => draft.get('agents', id)?.keyHash);
  for (const [{ name }, place] of entries) {
    const keyHash = draft.get('agents', name)?.keyHash;
    const twin = keyHash && byKey.get(keyHash)?.find((id) => id !== name);
    if (twin) place.at('key').error(`Agent ${twin} has the same key; give each its own.`);
  }
}

function planAgent(planning: Planning, entry: AgentEntry, place: Place): void {
  const { draft, environment } = planning;
  requireTeam(planning, entry.team, place.at('team'));
  const owner = ownerOf(planning, entry, place.at('owner'));
  const stored = draft.get('agents', entry.name);
  const key: Pick<Agent, 'keyHash' | 'keyHint'> | undefined = entry.key.secret
    ? keyFields(environmentValue(environment, entry.key.secret))
    : stored;
  if (!key) {
    return place
      .at('key')
      .error(`Agent ${entry.name} has no stored key to keep; write { secret: env/NAME }.`);
  }
  // Any member can make an agent of this name, and so know the stored key.
  const isTakenElsewhere = stored?.source === 'console' && stored.team !== entry.team;
  if (key === stored && (isTakenElsewhere || (stored.owner && stored.owner !== owner))) {
    place
      .at('key')
      .error(
        `Agent ${entry.name} has another team or owner now, so its key does not follow; write { secret: env/NAME }.`,
      );
  }
  draft.put('agents', {
    createdAt: new Date().toISOString(),
    ...stored,
    id: entry.name,
    // A key is replaced when it may have leaked, so what was asked with the old one becomes void.
    // So does what was asked with another owner's account.
    uid: stored?.keyHash === key.keyHash && stored.owner === owner ? stored.uid : newId(),
    source: 'file',
    team: entry.team,
    policy: entry.policy,
    owner,
    authority: entry.authority,
    approvalWaitSeconds: entry.approvalWaitSeconds,
    spendCap: entry.spendCap,
    rateLimit: entry.rateLimit,
    toolSearch: entry.toolSearch,
    keyHash: key.keyHash,
    keyHint: key.keyHint,
    client: undefined,
  });
}

function ownerOf({ draft }: Planning, { owner }: AgentEntry, place: Place): string | undefined {
  if (owner === undefined || owner === OWNER_ID) return owner;
  const { people, peopleByEmail } = draft.before;
  const person = people.get(owner) ?? peopleByEmail.one(owner.toLowerCase());
  if (!person) place.error('There is no such person; give the e-mail address they sign in with.');
  return person?.id;
}
