import type { Connection } from '../connectors/model.ts';
import type { PackageSpec, Runner } from '../connectors/package-spec.ts';

export const PLACES = ['url', 'header', 'argument', 'variable'] as const;
export type Place = (typeof PLACES)[number];

export interface Pair {
  name: string;
  value: string;
}

// A target's texts are the file's own, secrets and placeholders included. Only `shown` is for eyes.

export interface RemoteTarget {
  kind: 'remote';
  url: string;
  transport: Connection['transport'];
  headers: Pair[];
  /** The tools that a bridge held back: in any case, and with `*` for any text. */
  ignoredTools?: string[];
}

export interface LocalTarget {
  kind: 'stdio';
  runner: Runner;
  package: PackageSpec;
  entry?: string;
  args: string[];
  env: Pair[];
}

export type Target = RemoteTarget | LocalTarget;

/** The tools that the client was told to offer, or to hold back. */
export interface ToolFilter {
  only?: string[];
  except: string[];
}

interface EntryBase {
  /** As in the file. */
  name: string;
  /** The folder that Claude Code keeps it for. */
  project?: string;
  line: number;
  disabled: boolean;
}

export interface ServerEntry extends EntryBase {
  target: Target;
  /** What VS Code would ask for `${input:id}`, by id. */
  inputs: ReadonlyMap<string, Input>;
  tools?: ToolFilter;
  /** What Sluice does differently from the client. */
  notes: string[];
}

export interface SkippedEntry extends EntryBase {
  target?: never;
  reason: string;
}

export type Entry = ServerEntry | SkippedEntry;

export interface Input {
  description?: string;
  password: boolean;
}

/** Why one entry cannot be imported. The message never quotes a value, which may be a secret. */
export class Skip extends Error {}
