import type { Draft } from '../organization/draft.ts';
import { editable } from '../organization/names.ts';
import { Problem } from '../problem.ts';
import { newId } from '../storage/ids.ts';
import type { Team } from './model.ts';

type TeamSettings = Pick<Team, 'name' | 'allowance' | 'spendCap'>;

/** For a team that a request's body names, whose absence is no 404. */
export function requireTeam(draft: Draft, id: string): void {
  if (!draft.get('teams', id)) throw Problem.invalid(`There is no team "${id}"; create it first.`);
}

export function createTeam(draft: Draft, team: Pick<Team, 'id'> & TeamSettings): Team {
  return draft.add('teams', {
    ...team,
    uid: newId(),
    source: 'console',
    createdAt: new Date().toISOString(),
  });
}

export function editTeam(draft: Draft, id: string, edit: Partial<TeamSettings>): Team {
  return draft.put('teams', { ...editable(draft.require('teams', id)), ...edit });
}

export function deleteTeam(draft: Draft, id: string): void {
  editable(draft.require('teams', id));
  const { agentsByTeam, connectors, noticeChannels } = draft.before;
  const users = [
    ...agentsByTeam.all(id).map((agent) => `agent ${agent.id}`),
    ...connectors
      .all()
      .filter(({ scope }) => scope.kind === 'team' && scope.team === id)
      .map((connector) => `connector ${connector.id}`),
    ...noticeChannels
      .all()
      .flatMap((channel) => (channel.team === id ? `notice channel ${channel.id}` : [])),
  ];
  if (users.length > 0) throw Problem.inUse(`Team "${id}"`, users);
  draft.remove('teams', id);
}
