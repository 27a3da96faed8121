import type { Agent, Team, ToolSet } from '../access/model.ts';
import type { Connector } from '../connectors/model.ts';
import type { Person } from '../people/model.ts';
import type { Tool } from '../tools/model.ts';
import type { Secret } from '../vault/secrets.ts';
import type { Governance } from './governance.ts';
import { Table } from './table.ts';

/** Every kind of thing that admins configure. Rows are plain JSON, and never change in place. */
export interface Rows {
  agents: Agent;
  connectors: Connector;
  governance: Governance;
  people: Person;
  secrets: Secret;
  teams: Team;
  tools: Tool;
  toolSets: ToolSet;
}

export type Kind = keyof Rows;
export type Tables = { readonly [K in Kind]: Table<Rows[K]> };

/** One row's new value; none means that it was removed. */
export interface Write<K extends Kind = Kind> {
  kind: K;
  id: string;
  row?: Rows[K];
}

/** The whole organization in memory, at one revision. A call reads nothing else. */
export class Snapshot implements Tables {
  revision = -1;

  readonly agents = new Table<Agent>();
  readonly connectors = new Table<Connector>();
  readonly governance = new Table<Governance>();
  readonly people = new Table<Person>();
  readonly secrets = new Table<Secret>();
  readonly teams = new Table<Team>();
  readonly tools = new Table<Tool>();
  readonly toolSets = new Table<ToolSet>();

  readonly agentsByKeyHash = this.agents.index((agent) => agent.keyHash);
  readonly agentsByTeam = this.agents.index((agent) => agent.team);
  readonly peopleByEmail = this.people.index((person) => person.email);
  readonly secretsByConnector = this.secrets.index((secret) => secret.connector);
  readonly toolsByConnector = this.tools.index((tool) => tool.connector);
  readonly toolsByPublicName = this.tools.index((tool) => tool.publicName);

  /** Synchronous, so that no call ever sees half of a change. */
  apply(revision: number, writes: Iterable<Write>): void {
    for (const write of writes) writeRow(this, write);
    this.revision = revision;
  }
}

function writeRow<K extends Kind>(tables: Tables, { kind, id, row }: Write<K>): void {
  // A newer replica may store kinds that this release does not know.
  if (kind in tables) tables[kind].write(id, row);
}
