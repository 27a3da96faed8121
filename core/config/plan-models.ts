import { parseServerUrl } from '../connectors/server-url.ts';
import type { Draft } from '../organization/draft.ts';
import { storeSecret } from '../vault/secrets.ts';
import type { Place } from './place.ts';
import { type Planning, resolveReference } from './planning.ts';
import type { ModelEntry } from './schema.ts';

/** No connector's name has a colon, so no connector's secret has this name. */
function keyNameOf(model: string): string {
  return `model:${model}.apiKey`;
}

export function planModel(planning: Planning, entry: ModelEntry, place: Place): void {
  const { draft, vault } = planning;
  const baseUrl = parseServerUrl(entry.baseUrl).href.replace(/\/$/, '');
  const value =
    entry.apiKey &&
    resolveReference(planning, entry.apiKey.secret, place.at('apiKey', 'secret'), ({ id }) =>
      draft.before.models
        .all()
        .some((model) => keyNameOf(model.id) === id && model.baseUrl === baseUrl),
    );
  removeModel(draft, entry.id);
  const apiKey = value ? storeSecret(draft, vault, { id: keyNameOf(entry.id), value }) : undefined;
  draft.put('models', { ...entry, baseUrl, apiKey });
}

export function removeModel(draft: Draft, id: string): void {
  draft.remove('models', id);
  draft.remove('secrets', keyNameOf(id));
}
