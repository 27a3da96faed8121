import type { RouteTable } from './route.ts';

export const inboxRoutes = {} satisfies RouteTable;
