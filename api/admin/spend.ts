import type * as contract from '../contract/spend.ts';
import type { Handlers } from './handler.ts';

export const spendHandlers: Handlers<typeof contract.spendRoutes> = {};
