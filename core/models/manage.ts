// What admins do to models, in the console or through the organization's file.
import { modelResource } from '../access/resources.ts';
import { parseServerUrl } from '../connectors/server-url.ts';
import { type Draft, nameTaken } from '../organization/draft.ts';
import { editable, type Source } from '../organization/names.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import { newId } from '../storage/ids.ts';
import { revealSecret, secretName, storeSecret } from '../vault/secrets.ts';
import type { Vault } from '../vault/vault.ts';
import { agentsGranted } from './access.ts';
import type { LanguageModel } from './model.ts';

export interface ModelSettings extends Pick<
  LanguageModel,
  'baseUrl' | 'upstreamModel' | 'microsPerMillionTokens' | 'maxOutputTokens'
> {
  /** The key itself. Null is none; left out, the stored one stays. */
  key?: string | null;
}

/** No connector's name has a colon, so no connector's secret has this name. */
export function keyNameOf(model: string): string {
  return `model:${model}.apiKey`;
}

/** Providers' guides show the address of an endpoint as often as the base, so either will do. */
export function parseBaseUrl(text: string): string {
  const url = parseServerUrl(text);
  if (url.username || url.password || url.search)
    throw Problem.invalid('baseUrl takes no password and no query; put a secret in apiKey.');
  return url.origin + url.pathname.replace(/(?:\/(?:chat\/completions|responses))?\/?$/, '');
}

export function parseKey(text: string): string {
  const key = text.trim().replace(/^Bearer\s+/i, '');
  if (/^[!-~]+$/.test(key)) return key;
  throw Problem.invalid('An API key is one word of printable ASCII; copy it again.');
}

export function storedKey(
  snapshot: Snapshot,
  vault: Vault,
  { apiKey }: LanguageModel,
): string | undefined {
  const secret = apiKey && snapshot.secrets.get(secretName(apiKey));
  return secret && revealSecret(vault, secret);
}

/** The key to send to `baseUrl`. A stored one goes only to the address that it was entered for. */
export function keyFor(
  snapshot: Snapshot,
  vault: Vault,
  stored: LanguageModel | undefined,
  { baseUrl, key }: Pick<ModelSettings, 'baseUrl' | 'key'>,
): string | undefined {
  if (key !== undefined) return key?.trim() ? parseKey(key) : undefined;
  if (!stored?.apiKey) return undefined;
  if (stored.baseUrl === parseBaseUrl(baseUrl)) return storedKey(snapshot, vault, stored);
  throw Problem.invalid(
    'The stored key does not follow to a new address: enter it again, or remove it.',
  );
}

export function putModel(
  draft: Draft,
  vault: Vault,
  { id, source }: { id: string; source: Source },
  settings: ModelSettings,
): LanguageModel {
  const stored = draft.get('models', id);
  const value = keyFor(draft.before, vault, stored, settings);
  draft.remove('secrets', keyNameOf(id));
  return draft.put('models', {
    id,
    uid: stored?.uid ?? newId(),
    source,
    createdAt: stored?.createdAt ?? new Date().toISOString(),
    baseUrl: parseBaseUrl(settings.baseUrl),
    upstreamModel: settings.upstreamModel,
    apiKey: value ? storeSecret(draft, vault, { id: keyNameOf(id), value }) : undefined,
    microsPerMillionTokens: settings.microsPerMillionTokens,
    maxOutputTokens: settings.maxOutputTokens,
  });
}

export function createModel(
  draft: Draft,
  vault: Vault,
  id: string,
  settings: ModelSettings,
): LanguageModel {
  if (draft.get('models', id)) throw nameTaken('models', id);
  return putModel(draft, vault, { id, source: 'console' }, settings);
}

export function editModel(
  draft: Draft,
  vault: Vault,
  id: string,
  edit: Partial<ModelSettings>,
): LanguageModel {
  const model = editable(draft.require('models', id));
  return putModel(draft, vault, model, { ...model, ...edit });
}

/** Its grants go with it, so that a later model of the same name starts with none. */
export function deleteModel(draft: Draft, id: string): void {
  editable(draft.require('models', id));
  const resource = modelResource(id);
  const users = agentsGranted(draft.before, id).map((agent) => `agent ${agent.id}`);
  if (users.length > 0) throw Problem.inUse(`Model "${id}"`, users);
  for (const team of draft.before.teams.all()) {
    if (team.source === 'console' && team.allowance.includes(resource))
      draft.put('teams', { ...team, allowance: team.allowance.filter((one) => one !== resource) });
  }
  removeModel(draft, id);
}

export function removeModel(draft: Draft, id: string): void {
  draft.remove('models', id);
  draft.remove('secrets', keyNameOf(id));
}
