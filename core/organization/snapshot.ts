import type { Agent, Team, ToolSet } from '../access/model.ts';
import type { Connector } from '../connectors/model.ts';
import type { LanguageModel } from '../models/model.ts';
import type { NoticeChannel } from '../notices/model.ts';
import type { ApiToken, Person } from '../people/model.ts';
import type { IdentityProvider } from '../people/sso/model.ts';
import type { Tool } from '../tools/model.ts';
import type { Secret } from '../vault/secrets.ts';
import type { Governance } from './governance.ts';
import { Table } from './table.ts';

/** Every kind of thing that admins configure. Rows are plain JSON, and never change in place. */
export interface Rows {
  agents: Agent;
  apiTokens: ApiToken;
  connectors: Connector;
  governance: Governance;
  identityProviders: IdentityProvider;
  models: LanguageModel;
  noticeChannels: NoticeChannel;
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
  readonly apiTokens = new Table<ApiToken>();
  readonly connectors = new Table<Connector>();
  readonly governance = new Table<Governance>();
  readonly identityProviders = new Table<IdentityProvider>();
  readonly models = new Table<LanguageModel>();
  readonly noticeChannels = new Table<NoticeChannel>();
  readonly people = new Table<Person>();
  readonly secrets = new Table<Secret>();
  readonly teams = new Table<Team>();
  readonly tools = new Table<Tool>();
  readonly toolSets = new Table<ToolSet>();

  readonly agentsByKeyHash = this.agents.index((agent) => agent.keyHash);
  readonly agentsByOwner = this.agents.index((agent) => agent.owner);
  readonly agentsByTeam = this.agents.index((agent) => agent.team);
  readonly apiTokensByHash = this.apiTokens.index((token) => token.tokenHash);
  readonly apiTokensByPerson = this.apiTokens.index((token) => token.person);
  readonly connectorsByOwner = this.connectors.index(({ scope }) =>
    scope.kind === 'personal' ? scope.owner : undefined,
  );
  readonly peopleByEmail = this.people.index((person) => person.email);
  readonly peopleByLink = this.people.index((person) => person.link?.tokenHash);
  readonly secretsByConnector = this.secrets.index((secret) => secret.connector);
  readonly toolsByConnector = this.tools.index((tool) => tool.connector);
  readonly toolsByPublicName = this.tools.index((tool) => tool.publicName);

  /** Synchronous, so that no call ever sees half of a change. */
  apply(revision: number, writes: Iterable<Write>): void {
    for (const write of writes) {
      if (write.kind === 'tools' && write.row) shareDefinition(write.row as Tool);
      writeRow(this, write);
    }
    this.revision = revision;
  }

  /** What the organization would be after these writes. This one stays as it is. */
  after(writes: Iterable<Write>): Snapshot {
    const copy = new Snapshot();
    for (const [kind, table] of Object.entries(this)) {
      if (!(table instanceof Table)) continue;
      const rows = table.all() as Rows[Kind][];
      copy.apply(
        this.revision,
        rows.map((row) => ({ kind: kind as Kind, id: row.id, row })),
      );
    }
    copy.apply(this.revision + 1, writes);
    return copy;
  }
}

/** A matched tool has its definition twice, and equal strings that were read apart are held apart. */
function shareDefinition({ declaration, discovered }: Tool): void {
  if (declaration?.definition && declaration.definition === discovered?.definition)
    declaration.definition = discovered.definition;
}

function writeRow<K extends Kind>(tables: Tables, { kind, id, row }: Write<K>): void {
  // A newer replica may store kinds that this release does not know.
  if (kind in tables) tables[kind].write(id, row);
}
