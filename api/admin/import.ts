import type * as contract from '../contract/import.ts';
import type { Handlers } from './handler.ts';

export const importHandlers: Handlers<typeof contract.importRoutes> = {};
