import type { z } from 'zod';
import type { Routes } from '../../../../api/contract/index.ts';
import type { ParamNames } from '../../../../api/contract/route.ts';

export type RouteKey = keyof Routes;

export type Reply<Key extends RouteKey> = Routes[Key] extends { reply: infer Schema }
  ? z.output<Schema>
  : undefined;
export type Body<Key extends RouteKey> = Routes[Key] extends { body: infer Schema }
  ? z.input<Schema>
  : never;
export type Query<Key extends RouteKey> = Routes[Key] extends { query: infer Schema }
  ? z.input<Schema>
  : never;

export type Input<Key extends RouteKey> = { query?: Query<Key>; signal?: AbortSignal } & ([
  ParamNames<Key>,
] extends [never]
  ? unknown
  : { params: Record<ParamNames<Key>, string> }) &
  ([Body<Key>] extends [never] ? unknown : { body: Body<Key> });

export interface Page<Item> {
  items: Item[];
  total: number;
  next_cursor: string | null;
}
export type ListKey = {
  [Key in RouteKey]: Reply<Key> extends Page<unknown> ? Key : never;
}[RouteKey];
export type Item<Key extends RouteKey> = Reply<Key> extends { items: (infer One)[] } ? One : never;

export type Person = Reply<'POST /api/session'>;
export type Permission = Person['permissions'][number];
export type ConnectorSummary = Item<'GET /api/connectors'>;
export type Connector = Reply<'GET /api/connectors/{name}'>;
export type ConnectionError = NonNullable<Connector['error']>;
export type Tool = Connector['tools'][number];
export type TestedServer = Extract<Reply<'POST /api/connectors/test'>, { ok: true }>;
export type Team = Reply<'GET /api/teams/{id}'>;
export type Agent = Reply<'GET /api/agents/{name}'>;
export type Approval = Reply<'GET /api/approvals/{id}'>;
export type CallRecord = Reply<'GET /api/requests/{id}'>;
export type ActionType = Approval['action_type'];
