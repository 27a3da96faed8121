import type { RouteTable } from './route.ts';

export const configRoutes = {} satisfies RouteTable;
