import { Action } from '../api/action.svelte.ts';
import { api } from '../api/client.ts';
import type { Body, Reply } from '../api/types.ts';

export type ImportEntry = Reply<'POST /api/connectors/import/preview'>['entries'][number];
export type ImportResult = Reply<'POST /api/connectors/import'>['results'][number];
type Chosen = NonNullable<Body<'POST /api/connectors/import'>['entries']>[number];

/** What a person has decided about one server of the file, and how its import went. */
export class Choice {
  readonly entry: ImportEntry;
  ticked = $state(false);
  connector = $state('');
  version = $state('');
  fields = $state<Record<string, string>>({});
  leftOut = $state<Record<string, boolean>>({});
  /** Null once the registry was asked and gave none. */
  offered = $state<string | null>();
  result = $state.raw<ImportResult>();

  constructor(entry: ImportEntry) {
    this.entry = entry;
    this.ticked = !entry.disabled && entry.existing === null && entry.same_as === null;
    this.connector = entry.connector ?? '';
    this.fields = Object.fromEntries(entry.fields.map(({ name }) => [name, '']));
    this.leftOut = Object.fromEntries(entry.fields.map(({ name }) => [name, false]));
  }

  get needsVersion(): boolean {
    return this.entry.kind === 'stdio' && this.entry.version === null;
  }

  get isDone(): boolean {
    return Boolean(this.result?.connector);
  }

  get body(): Chosen {
    const fields = Object.entries(this.fields).map(
      ([name, value]) => [name, this.leftOut[name] ? '' : value] as const,
    );
    return {
      id: this.entry.id,
      connector: this.connector.trim(),
      version: this.needsVersion ? this.version : undefined,
      fields: Object.fromEntries(fields),
    };
  }

  lookUp = new Action(async () => {
    const { runner, package: name, wanted } = this.entry;
    if (!runner || !name) return;
    const range = wanted && (runner === 'npx' ? `@${wanted}` : wanted);
    const body = { runner, package: name + (range ?? '') };
    this.offered = (await api('POST /api/connectors/import/version', { body })).version;
    this.version ||= this.offered ?? '';
  });
}
