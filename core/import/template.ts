// A server's texts with their secrets and placeholders marked. The preview and the import both
// come from it, so what the one hides is what the other puts in the vault.
import { looksSecret } from '../connectors/headers.ts';
import { flagBefore } from '../connectors/secret-arguments.ts';
import {
  holdsSecret,
  merged,
  namesSecret,
  SecretSlots,
  type SecretSpan,
  secretSpans,
} from '../connectors/secret-spans.ts';
import type { Place, ServerEntry } from './model.ts';
import { type Placeholder, placeholdersIn, replacePlaceholders } from './placeholders.ts';

interface Field {
  name: string;
  description?: string;
  secret: boolean;
  /** False if the file gives a value to fall back on. */
  required: boolean;
  /** Where it is first used. */
  place: Place;
}

export interface Text {
  place: Place;
  /** Of the header or variable, or of the flag before the argument. */
  name: string;
  value: string;
  blanks: (Placeholder & { field: Field })[];
  /** The secrets that the file itself holds. */
  secrets: SecretSpan[];
  isSecret: boolean;
}

export interface Template {
  texts: Text[];
  fields: Field[];
}

const USER_INFO = /(?<=^https?:\/\/)[^/?#]+(?=@)/gi;
const PARAMETER = /(?<=[?&])([^=&#?]+)=[^&#]+/g;

export function templateOf({ target, inputs }: ServerEntry): Template {
  const fields = new Map<string, Field>();

  const fieldFor = (place: Place, label: string, { variable, fallback }: Placeholder): Field => {
    // Two hints that read alike are still two values.
    const name = variable ?? (fields.has(label) ? `${label}#${fields.size + 1}` : label);
    const input = variable ? inputs.get(variable) : undefined;
    const field = fields.get(name) ?? {
      name,
      description: input?.description,
      secret: input?.password === true || namesSecret(name),
      required: false,
      place,
    };
    field.required ||= fallback === undefined;
    fields.set(name, field);
    return field;
  };

  const read = (place: Place, name: string, value: string): Text => {
    const isPair = place === 'header' || place === 'variable';
    const isNamedSecret = place === 'header' ? looksSecret(name) : namesSecret(name);
    const found = placeholdersIn(value);
    if (isPair && isNamedSecret && /^(?:Bearer)?$/.test(value))
      found.push({ start: value.length, end: value.length, fallback: '' });

    const blanked = replacePlaceholders(value, (text) => '_'.repeat(text.length));
    const spans = spansOf(place, name, blanked);
    const blanks = found.map((blank) => {
      const within = spans.find(({ start, end }) => start < blank.end && blank.start < end);
      const label = isPair ? name : (within?.label.replace(/^-+/, '') ?? hintOf(value, blank));
      const field = fieldFor(place, label || name || place, blank);
      field.secret ||= within !== undefined || (isPair && isNamedSecret);
      return { ...blank, field };
    });
    const secrets = merged([
      ...spans.filter(({ start, end }) => /[^_:]/.test(blanked.slice(start, end))),
      ...blanks
        .filter(({ fallback, field }) => fallback && (field.secret || holdsSecret('', fallback)))
        .map(({ start, end, field }) => ({ start, end, label: field.name })),
    ]);
    const isSecret =
      spans.length + secrets.length > 0 ||
      blanks.some(({ field }) => field.secret) ||
      (place === 'header' && isNamedSecret);
    return { place, name, value, blanks, secrets, isSecret };
  };

  const texts =
    target.kind === 'remote'
      ? [
          read('url', '', target.url),
          ...target.headers.map(({ name, value }) => read('header', name, value)),
        ]
      : [
          ...target.args.map((value, index) =>
            read('argument', flagBefore(target.args, index), value),
          ),
          ...target.env.map(({ name, value }) => read('variable', name, value)),
        ];
  return { texts, fields: [...fields.values()] };
}

export function spansOf(place: Place, name: string, value: string): SecretSpan[] {
  return place === 'url'
    ? merged([...urlSpans(value), ...secretSpans(value)])
    : secretSpans(value, name);
}

/** What every connector's address loses to the vault, however it is added. */
function* urlSpans(url: string): Generator<SecretSpan> {
  for (const { 0: text, index: start } of url.matchAll(USER_INFO))
    yield { start, end: start + text.length, label: 'credentials' };
  for (const { 0: pair, 1: label = '', index } of url.matchAll(PARAMETER)) {
    if (looksSecret(label))
      yield { start: index + label.length + 1, end: index + pair.length, label };
  }
}

function hintOf(value: string, { start, end }: Placeholder): string {
  return (value.slice(start, end).match(/[\p{L}\d_]+/gu) ?? []).join('-');
}

/** An address or the arguments, fit to be seen: placeholders as they are, secrets as `{name}`. */
export function shown({ texts }: Template, place: 'url' | 'argument'): string[] {
  const slots = new SecretSlots();
  return texts
    .filter((text) => text.place === place)
    .map(({ value, secrets }) => slots.take(value, secrets));
}
