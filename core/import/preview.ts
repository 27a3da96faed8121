import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../problem.ts';
import { formFor } from './forms.ts';
import { identityOf, type Installed, sourceOf } from './installed.ts';
import type { Entry, ServerEntry, SkippedEntry } from './model.ts';
import { claimName, slugOf } from './names.ts';
import { readEntries } from './read.ts';
import { type Template, templateOf } from './template.ts';
import { currentVersion } from './versions.ts';

export interface Proposal extends ServerEntry {
  template: Template;
  /** A valid name that nothing has yet. */
  connector: string;
  /** The connector that it seems to be already. */
  existing?: string;
  /** The place of an earlier entry that says the same. */
  sameAs?: number;
  latestVersion?: string | null;
}

export type Previewed = Proposal | SkippedEntry;

export function previewImport(text: string, installed?: Installed): Previewed[] {
  const taken = new Set(installed?.names);
  const seen = new Map<string, number>();
  return readEntries(text).map((entry: Entry, id): Previewed => {
    if (!entry.target) return entry;
    const template = templateOf(entry);
    const connector = claimName(slugOf(entry.name), taken);
    // Placeholders that read alike may stand for different values.
    const key = JSON.stringify([entry.target, template.fields.length > 0 && entry.name]);
    const sameAs = seen.get(key);
    if (sameAs === undefined && !entry.disabled) seen.set(key, id);
    const existing = installed && existingAs(entry, template, installed);
    return { ...entry, template, connector, existing, sameAs };
  });
}

function existingAs(
  entry: ServerEntry,
  { fields }: Template,
  installed: Installed,
): string | undefined {
  if (fields.some(({ required }) => required)) {
    // Until its fields are filled in, only its name and its host or package can tell.
    const name = slugOf(entry.name);
    const source = sourceOf(entry.target);
    return source && installed.sources.get(name) === source ? name : undefined;
  }
  try {
    return installed.byIdentity.get(identityOf(formFor(entry, {})));
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

/** Adds the versions that are known within `waitMs`. The others arrive for a later preview. */
export async function withVersions(entries: Previewed[], waitMs: number): Promise<Previewed[]> {
  const patience = sleep(waitMs, null, { ref: false });
  return Promise.all(
    entries.map(async (entry) => {
      const { target } = entry;
      if (target?.kind !== 'stdio' || target.package.version !== null) return entry;
      const lookup = currentVersion(target.runner, target.package);
      return { ...entry, latestVersion: await Promise.race([lookup, patience]) };
    }),
  );
}
