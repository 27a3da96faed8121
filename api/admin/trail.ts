import type { z } from 'zod';
import { parseJson } from '../../core/json/parse.ts';
import { Problem } from '../../core/problem.ts';
import type { Change, TrailEntry } from '../../core/trail/model.ts';
import type * as contract from '../contract/trail.ts';
import { type Handlers, listOf } from './handler.ts';

const LISTED_CHANGES = 3;

function changeView({ kind, id, name, type }: Change) {
  return { kind, id, name, type };
}

function listedView(entry: TrailEntry): z.output<typeof contract.listedEntry> {
  const { via, name, person = null, tokenName = null, address = null } = entry.actor;
  return {
    id: entry._id,
    at: entry.at.toISOString(),
    actor: { via, name, person, token_name: tokenName, address },
    action: entry.action,
    summary: entry.summary,
    target: entry.target ?? null,
    outcome: entry.outcome,
    reason: entry.reason ?? null,
    count: entry.count ?? 1,
    change_count: entry.changes.length,
    changes: entry.changes.slice(0, LISTED_CHANGES).map(changeView),
  };
}

const valueOf = (text?: string) => (text ? parseJson(text) : null);
const dateOf = (text?: string) => (text === undefined ? undefined : new Date(text));

export const trailHandlers: Handlers<typeof contract.trailRoutes> = {
  'GET /api/trail': async ({ query, services }) => {
    const { peopleByEmail } = services.organization.snapshot;
    const page = await services.trail.page(
      {
        ...query,
        person: peopleByEmail.one(query.person?.toLowerCase() ?? '')?.id ?? query.person,
        since: dateOf(query.since),
        until: dateOf(query.until),
      },
      query,
    );
    return listOf(page, page.items.map(listedView));
  },

  'GET /api/trail/{id}': async ({ params, services }) => {
    const entry = await services.trail.get(params.id);
    if (!entry) throw Problem.notFound('entry', params.id);
    return {
      ...listedView(entry),
      changes: entry.changes.map((change) => ({
        ...changeView(change),
        fields: change.fields.map(({ field, before, after }) => ({
          field,
          before: valueOf(before),
          after: valueOf(after),
        })),
      })),
    };
  },
};
