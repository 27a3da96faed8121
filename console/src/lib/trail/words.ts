import { parseJson } from '../../../../core/json/parse.ts';
import type { Item, Reply } from '../api/types.ts';
import { prettyJson } from '../format.ts';
import type { Tone } from '../ui/types.ts';

export type Entry = Item<'GET /api/trail'>;
export type Change = Reply<'GET /api/trail/{id}'>['changes'][number];

type Labels<Value extends string> = Record<Value, { label: string; tone?: Tone; hint?: string }>;

export const CHANNELS: Labels<Entry['actor']['via']> = {
  session: { label: 'Console' },
  api_token: { label: 'API token' },
  admin_token: { label: 'Admin token' },
  command: { label: 'Command line' },
  file: { label: 'File' },
  identity_provider: { label: 'Identity provider' },
  sluice: { label: 'Sluice itself' },
  stranger: { label: 'Not signed in' },
};

export const OUTCOMES: Labels<Entry['outcome']> = {
  done: { label: 'Done', tone: 'success' },
  refused: { label: 'Refused', tone: 'danger' },
  failed: { label: 'Failed', tone: 'warning', hint: 'The changes that are listed were made.' },
  unknown: {
    label: 'Unfinished',
    tone: 'warning',
    hint: 'It is under way, or its process stopped before it could say how it ended.',
  },
};

export const CHANGE_TYPES: Labels<Change['type']> = {
  created: { label: 'Created', tone: 'success' },
  changed: { label: 'Changed', tone: 'accent' },
  removed: { label: 'Removed', tone: 'danger' },
};

export const KINDS: Labels<string> = {
  agents: { label: 'Agent' },
  apiTokens: { label: 'API token' },
  approvals: { label: 'Approval' },
  authorizations: { label: 'Authorization' },
  connectors: { label: 'Connector' },
  governance: { label: 'Settings' },
  identityProviders: { label: 'Identity provider' },
  models: { label: 'Model' },
  noticeChannels: { label: 'Notice channel' },
  accounts: { label: 'Own account' },
  people: { label: 'Person' },
  secrets: { label: 'Secret' },
  teams: { label: 'Team' },
  tools: { label: 'Tool' },
  toolSets: { label: 'Tool set' },
};

const FIELDS: Partial<Record<string, string>> = {
  passwordHash: 'password',
  keyHash: 'key',
  tokenHash: 'token',
  sealed: 'value',
  sealedSecret: 'client secret',
  sealedUrl: 'address',
  sealedPassword: 'password',
  sealedSigningKey: 'signing secret',
};

const spaced = (name: string) => name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export function kindLabel(kind: string): string {
  return KINDS[kind]?.label ?? spaced(kind);
}

/** `spendCap.micros` reads as "spend cap › micros". */
export function fieldLabel(field: string): string {
  return field
    .split('.')
    .map((part) => FIELDS[part] ?? spaced(part))
    .join(' › ');
}

/** A value in lines, so that a list's difference shows by its entries. */
export function linesOf(field: string, value: unknown): string {
  if (value === null) return '';
  if (Array.isArray(value)) return value.map(inOneLine).join('\n');
  const isDefinition = field.endsWith('definition') && typeof value === 'string';
  return isDefinition ? indented(value) : inOneLine(value);
}

function inOneLine(value: unknown): string {
  if (typeof value === 'string') return value;
  return JSON.stringify(value, null, 1).replace(/\n\s*/g, ' ');
}

/** One that was cut short is no longer JSON. */
function indented(json: string): string {
  try {
    return prettyJson(parseJson(json));
  } catch {
    return json;
  }
}
