import { accessRoutes } from './access.ts';
import { approvalRoutes } from './approvals.ts';
import { connectorRoutes } from './connectors.ts';
import { requestRoutes } from './requests.ts';
import { sessionRoutes } from './session.ts';
import { systemRoutes } from './system.ts';

/** The whole admin API. The router, the OpenAPI description and the console's types come from it. */
export const routes = {
  ...sessionRoutes,
  ...systemRoutes,
  ...connectorRoutes,
  ...accessRoutes,
  ...approvalRoutes,
  ...requestRoutes,
};

export type Routes = typeof routes;
