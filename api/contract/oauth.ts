import type { RouteTable } from './route.ts';

export const oauthRoutes = {} satisfies RouteTable;
