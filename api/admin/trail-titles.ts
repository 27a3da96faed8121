import type { Routes } from '../contract/index.ts';

type Writing = {
  [Key in keyof Routes]: Routes[Key] extends { changesNothing: true } ? never : Key;
}[Exclude<keyof Routes, `GET ${string}`>];

/** What the trail calls each write. The compiler asks for a line when a route is added. */
export const TRAIL_TITLES: Partial<Record<string, string>> = {
  'POST /api/teams': 'Created a team',
  'PATCH /api/teams/{id}': 'Changed a team',
  'PUT /api/teams/{id}/allowance': "Changed a team's allowance",
  'DELETE /api/teams/{id}': 'Deleted a team',
  'PUT /api/teams/{id}/members/{person}': "Set a person's role in a team",
  'DELETE /api/teams/{id}/members/{person}': 'Took a person out of a team',

  'POST /api/agents': 'Created an agent',
  'PATCH /api/agents/{name}': 'Changed an agent',
  'POST /api/agents/{name}/key': "Replaced an agent's key",
  'DELETE /api/agents/{name}': 'Revoked an agent',
  'POST /api/agents/{name}/tries': 'Tried a tool as an agent',
  'POST /api/consents/{id}': "Answered a client's request to connect",
  'POST /api/approvals/{id}/decision': 'Decided an approval',

  'POST /api/catalog/sync': 'Started a sync of the catalog',
  'POST /api/catalog/items/{id}/install': 'Added a connector from the catalog',
  'POST /api/connectors': 'Added a connector',
  'POST /api/connectors/import': 'Imported connectors',
  'PATCH /api/connectors/{name}': 'Changed a connector',
  'DELETE /api/connectors/{name}': 'Deleted a connector',
  'POST /api/connectors/{name}/check': 'Checked a connector',
  'POST /api/connectors/{name}/review': "Reviewed a connector's tools",
  'PATCH /api/connectors/{name}/tools/{tool}': 'Reviewed a tool',
  'PUT /api/connectors/{name}/icon': "Uploaded a connector's icon",
  'DELETE /api/connectors/{name}/icon': "Removed a connector's icon",
  'POST /api/connectors/{name}/sandbox/restart': 'Restarted a local server',
  'POST /api/connectors/{name}/authorize': 'Began to authorize a connector',
  'DELETE /api/connectors/{name}/accounts/{person}': "Disconnected someone's own account",
  'POST /api/accounts/{connector}/authorize': 'Began to connect their own account',
  'PUT /api/accounts/{connector}': 'Connected their own account with a token',
  'DELETE /api/accounts/{connector}': 'Disconnected their own account',

  'POST /api/models': 'Added a model',
  'PATCH /api/models/{id}': 'Changed a model',
  'DELETE /api/models/{id}': 'Deleted a model',
  'POST /api/notice-channels': 'Added a notice channel',
  'PATCH /api/notice-channels/{name}': 'Changed a notice channel',
  'DELETE /api/notice-channels/{name}': 'Deleted a notice channel',
  'POST /api/notice-channels/{name}/secret': "Replaced a webhook's signing secret",
  'PUT /api/capture': 'Changed the capture of calls',

  'POST /api/people': 'Invited a person',
  'PATCH /api/people/{id}': 'Changed a person',
  'POST /api/people/{id}/link': 'Made an invitation or reset link',
  'DELETE /api/people/{id}': 'Removed a person',
  'PATCH /api/account': 'Changed their name',
  'PUT /api/account/password': 'Changed their password',
  'POST /api/account/tokens': 'Created an API token',
  'DELETE /api/account/tokens/{id}': 'Revoked an API token',
  'POST /api/setup': 'Created the owner',
  'POST /api/join': 'Chose a password through a link',
  'POST /api/session': 'Signed in',
  'DELETE /api/session': 'Signed out',
  'PUT /api/sso': 'Set up single sign-on',
  'DELETE /api/sso': 'Turned single sign-on off',
  'GET /api/sso/callback': "Set a person's account at single sign-on",
} satisfies Record<Writing | 'GET /api/sso/callback', string>;
