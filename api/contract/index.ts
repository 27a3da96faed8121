import { accessInsightRoutes } from './access-insight.ts';
import { accessRoutes } from './access.ts';
import { accountRoutes } from './accounts.ts';
import { approvalRoutes } from './approvals.ts';
import { auditRoutes } from './audit.ts';
import { catalogRoutes } from './catalog.ts';
import { configRoutes } from './config.ts';
import { connectorRoutes } from './connectors.ts';
import { helpRoutes } from './help.ts';
import { importRoutes } from './import.ts';
import { inboundRoutes } from './inbound.ts';
import { inboxRoutes } from './inbox.ts';
import { modelRoutes } from './models.ts';
import { noticeRoutes } from './notices.ts';
import { oauthRoutes } from './oauth.ts';
import { observeRoutes } from './observe.ts';
import { peopleRoutes } from './people.ts';
import { requestRoutes } from './requests.ts';
import { sandboxRoutes } from './sandbox.ts';
import { sessionRoutes } from './session.ts';
import { spendRoutes } from './spend.ts';
import { ssoRoutes } from './sso.ts';
import { systemRoutes } from './system.ts';
import { trailRoutes } from './trail.ts';
import { tryRoutes } from './tries.ts';

/** The whole admin API. The router, the OpenAPI description and the console's types come from it. */
export const routes = {
  ...sessionRoutes,
  ...peopleRoutes,
  ...ssoRoutes,
  ...trailRoutes,
  ...auditRoutes,
  ...systemRoutes,
  ...catalogRoutes,
  ...importRoutes,
  ...connectorRoutes,
  ...sandboxRoutes,
  ...oauthRoutes,
  ...accountRoutes,
  ...inboundRoutes,
  ...inboxRoutes,
  ...configRoutes,
  ...spendRoutes,
  ...modelRoutes,
  ...accessRoutes,
  ...accessInsightRoutes,
  ...tryRoutes,
  ...approvalRoutes,
  ...noticeRoutes,
  ...requestRoutes,
  ...helpRoutes,
  ...observeRoutes,
};

export type Routes = typeof routes;
