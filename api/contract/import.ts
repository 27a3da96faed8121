import type { RouteTable } from './route.ts';

export const importRoutes = {} satisfies RouteTable;
