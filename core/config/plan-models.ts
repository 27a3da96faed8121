import { keyNameOf, parseBaseUrl, parseKey, putModel } from '../models/manage.ts';
import type { Place } from './place.ts';
import { type Planning, resolveReference } from './planning.ts';
import type { ModelEntry } from './schema.ts';

export function planModel(planning: Planning, entry: ModelEntry, place: Place): void {
  const { draft, vault } = planning;
  const baseUrl = parseBaseUrl(entry.baseUrl);
  const keyPlace = place.at('apiKey', 'secret');
  const value =
    entry.apiKey &&
    resolveReference(planning, entry.apiKey.secret, keyPlace, ({ id }) =>
      draft.before.models
        .all()
        .some((model) => keyNameOf(model.id) === id && model.baseUrl === baseUrl),
    );
  const key = value && keyPlace.attempt(() => parseKey(value));
  putModel(draft, vault, { id: entry.id, source: 'file' }, { ...entry, key: key ?? null });
}
