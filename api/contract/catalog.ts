import { connectorSummary } from './connectors.ts';
import { pageQuery, pageSchema, type RouteTable } from './route.ts';

export const catalogRoutes = {
  'GET /api/connectors': {
    summary: 'List installed connectors',
    access: 'catalog.read',
    query: pageQuery,
    reply: pageSchema(connectorSummary),
  },
} satisfies RouteTable;
