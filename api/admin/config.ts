import type * as contract from '../contract/config.ts';
import type { Handlers } from './handler.ts';

export const configHandlers: Handlers<typeof contract.configRoutes> = {};
