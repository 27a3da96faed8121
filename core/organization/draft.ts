import { canonicalJson } from '../json/canonical.ts';
import { Problem } from '../problem.ts';
import type { Tool } from '../tools/model.ts';
import { changeOf } from '../trail/changes.ts';
import type { Change } from '../trail/model.ts';
import type { Kind, Rows, Snapshot, Tables, Write } from './snapshot.ts';

export const SINGULAR: Record<Kind, string> = {
  agents: 'agent',
  apiTokens: 'API token',
  connectors: 'connector',
  governance: 'governance',
  identityProviders: 'identity provider',
  models: 'model',
  noticeChannels: 'notice channel',
  people: 'person',
  secrets: 'secret',
  teams: 'team',
  tools: 'tool',
  toolSets: 'tool set',
};

export function rowOrNotFound<K extends Kind>(tables: Tables, kind: K, id: string): Rows[K] {
  return orNotFound(tables[kind].get(id), kind, id);
}

export function nameTaken(kind: Kind, id: string): Problem {
  return Problem.conflict('name_taken', `The ${SINGULAR[kind]} "${id}" already exists.`);
}

function orNotFound<Row>(row: Row | undefined, kind: Kind, id: string): Row {
  if (!row) throw Problem.notFound(SINGULAR[kind], id);
  return row;
}

/** The writes of one change. They are stored together or not at all. */
export class Draft {
  /** The organization as it was before this change. */
  readonly before: Snapshot;
  readonly #writes = new Map<string, Write>();
  readonly #toolIds = new Map<string, Set<string>>();

  constructor(before: Snapshot) {
    this.before = before;
  }

  get writes(): Write[] {
    return [...this.#writes.values()];
  }

  /** The writes as the trail keeps them. */
  get changes(): Change[] {
    return this.writes.flatMap(
      ({ kind, id, row }) => changeOf(kind, id, this.#stored(kind, id), row) ?? [],
    );
  }

  get<K extends Kind>(kind: K, id: string): Rows[K] | undefined {
    const written = this.#writes.get(`${kind}/${id}`) as Write<K> | undefined;
    return written ? written.row : this.#stored(kind, id);
  }

  require<K extends Kind>(kind: K, id: string): Rows[K] {
    return orNotFound(this.get(kind, id), kind, id);
  }

  /** A connector's tools, with what this change has done to them. */
  toolsOf(connector: string): Tool[] {
    const stored = this.before.toolsByConnector.all(connector).map((tool) => tool.id);
    const ids = new Set([...stored, ...(this.#toolIds.get(connector) ?? [])]);
    return [...ids].flatMap((id) => this.get('tools', id) ?? []);
  }

  add<K extends Kind>(kind: K, row: Rows[K]): Rows[K] {
    if (this.get(kind, row.id)) throw nameTaken(kind, row.id);
    return this.put(kind, row);
  }

  put<K extends Kind>(kind: K, row: Rows[K]): Rows[K] {
    this.#write({ kind, id: row.id, row });
    if (kind === 'tools') {
      const { connector } = row as Tool;
      this.#toolIds.set(connector, (this.#toolIds.get(connector) ?? new Set<string>()).add(row.id));
    }
    return row;
  }

  remove(kind: Kind, id: string): void {
    this.#write({ kind, id });
  }

  #write(write: Write): void {
    const key = `${write.kind}/${write.id}`;
    const stored = this.#stored(write.kind, write.id);
    const same =
      stored && write.row
        ? canonicalJson(stored) === canonicalJson(write.row)
        : stored === write.row;
    if (same) this.#writes.delete(key);
    else this.#writes.set(key, write);
  }

  #stored<K extends Kind>(kind: K, id: string): Rows[K] | undefined {
    const tables: Tables = this.before;
    return tables[kind].get(id);
  }
}
