import type * as contract from '../contract/oauth.ts';
import type { Handlers } from './handler.ts';

export const oauthHandlers: Handlers<typeof contract.oauthRoutes> = {};
