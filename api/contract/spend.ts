import type { RouteTable } from './route.ts';

export const spendRoutes = {} satisfies RouteTable;
