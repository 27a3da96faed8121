import type { Body, Connector } from '../api/types.ts';
import type { ConnectionDraft } from '../connectors/connection.ts';

export type StoredPackage = NonNullable<Connector['stdio']>;
type PackageBody = NonNullable<Body<'POST /api/connectors/test'>['stdio']>;

export const START_SECONDS = 60;

/** A local server as it is being typed. */
export interface PackageDraft {
  runner: StoredPackage['runner'];
  package: string;
  entry: string;
  /** One a line. */
  args: string;
  env: ConnectionDraft['headers'];
  hosts: string;
  idleStopSeconds: number | null;
  timeoutSeconds: number;
}

export function draftOf(stored?: StoredPackage, timeoutSeconds = START_SECONDS): PackageDraft {
  return {
    runner: stored?.runner ?? 'npx',
    package: stored?.package ?? '',
    entry: stored?.entry ?? '',
    args: stored?.args.join('\n') ?? '',
    env: (stored?.env ?? []).map((variable) =>
      variable.secret ? { ...variable, value: '', stored: variable.value } : { ...variable },
    ),
    hosts: stored?.egress.join(', ') ?? '',
    idleStopSeconds: stored?.idle_stop_s ?? null,
    timeoutSeconds,
  };
}

export function bodyOf(draft: PackageDraft): PackageBody {
  return {
    runner: draft.runner,
    package: draft.package,
    entry: (draft.runner !== 'image' && draft.entry.trim()) || null,
    args: draft.args.split('\n').flatMap((line) => line.trim() || []),
    env: draft.env
      .filter(({ name, value }) => name || value)
      .map(({ name, value, secret }) => ({ name: name.trim(), value, secret })),
    egress: hostsIn(draft.hosts),
    idle_stop_s: draft.idleStopSeconds,
  };
}

export function hostsIn(text: string): string[] {
  return [...new Set(text.split(/[\s,]+/).filter(Boolean))];
}

/** `crypto.randomUUID` is missing on a console that is served over plain http. */
export function newProgressId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** `@example/server-notes@1.2.3` suggests "notes". */
export function suggestedName(spec: string): string {
  const name =
    spec
      .replace(/(?!^)(@|==|\[).*/, '')
      .split('/')
      .at(-1) ?? '';
  return name.replaceAll(/\b(mcp|server)\b/g, '').replaceAll(/^-+|-+$/g, '') || name;
}
