// What the parts of a plan share.
import type { Draft } from '../organization/draft.ts';
import { revealSecret, secretName, type Secret, type SecretReference } from '../vault/secrets.ts';
import type { Vault } from '../vault/vault.ts';
import { isLeftToConsole } from './console-entries.ts';
import { type Environment, environmentValue, isEnvironmentReference } from './environment.ts';
import type { Place } from './place.ts';
import type { Declared } from './schema.ts';

export interface Planning {
  draft: Draft;
  vault: Vault;
  environment: Environment;
  declared: Declared;
  top: Place;
}

type Entry = { leftToConsole?: string } & ({ id: string } | { name: string });

export function idOf(entry: Entry): string {
  return 'id' in entry ? entry.id : entry.name;
}

/** The entries that the file speaks for. */
export function ownEntries<Item extends Entry>(
  { draft, top }: Planning,
  kind: 'connectors' | 'teams' | 'agents' | 'models',
  entries: Item[],
): [Item, Place][] {
  return top
    .at(kind)
    .items(entries)
    .filter(([entry, place]) => {
      if (!isLeftToConsole(entry)) return true;
      if (draft.before[kind].get(idOf(entry))?.source !== 'console') {
        place
          .at('leftToConsole')
          .warn(
            `The console does not keep ${idOf(entry)}, so this entry does nothing. Remove the entry, or delete this line to declare it.`,
          );
      }
      return false;
    });
}

export function requireTeam({ draft }: Planning, team: string, place: Place): void {
  if (!draft.get('teams', team))
    place.error(`Team ${team} does not exist; delete leftToConsole from its entry to declare it.`);
}

/**
 * The value of a reference. After an error it is a stand-in, so that the plan can go on.
 * @param wasEnteredHere whether a secret of the vault was entered for the address it would go to
 */
export function resolveReference(
  { draft, vault, environment }: Planning,
  reference: string,
  place: Place,
  wasEnteredHere: (secret: Secret) => boolean,
): string {
  if (isEnvironmentReference(reference)) return environmentValue(environment, reference);
  const secret = draft.before.secrets.get(secretName(reference as SecretReference));
  if (secret && wasEnteredHere(secret)) return revealSecret(vault, secret);
  place.error(
    secret
      ? `${reference} was entered for another address, and never follows to a new one; write env/NAME.`
      : 'This secret:// is not in the vault; write env/NAME, or take its name from config:export.',
  );
  return 'unresolved';
}
