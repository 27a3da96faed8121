import type { z } from 'zod';
import { parseJson } from '../../core/json/parse.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import type { Change, TrailEntry } from '../../core/trail/model.ts';
import type * as contract from '../contract/trail.ts';
import { type Handlers, listOf } from './handler.ts';

const LISTED_CHANGES = 3;

function changeView({ kind, id, name, type }: Change) {
  return { kind, id, name, type };
}

function listedView(entry: TrailEntry): z.output<typeof contract.listedEntry> {
  const { via, name, person = null, email = null, tokenName = null, address = null } = entry.actor;
  return {
    id: entry._id,
    at: entry.at.toISOString(),
    actor: { via, name, person, email, token_name: tokenName, address },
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

/** Of someone who was removed, only the trail still knows the id. */
async function personId({ organization, trail }: Services, given: string): Promise<string> {
  const email = given.trim().toLowerCase();
  const known = organization.snapshot.peopleByEmail.one(email);
  if (known || !email.includes('@')) return known?.id ?? given;
  const { items } = await trail.page({ kind: 'people', name: email }, { limit: 1 });
  return (
    items[0]?.changes.find(({ kind, name }) => kind === 'people' && name === email)?.id ?? given
  );
}

export const trailHandlers: Handlers<typeof contract.trailRoutes> = {
  'GET /api/trail': async ({ query, services }) => {
    const page = await services.trail.page(
      {
        ...query,
        person: query.person && (await personId(services, query.person)),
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
