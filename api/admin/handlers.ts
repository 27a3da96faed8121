import type { Routes } from '../contract/index.ts';
import { accessInsightHandlers } from './access-insight.ts';
import { accessHandlers } from './access.ts';
import { accountHandlers } from './accounts.ts';
import { approvalHandlers } from './approvals.ts';
import { auditHandlers } from './audit.ts';
import { catalogHandlers } from './catalog.ts';
import { configHandlers } from './config.ts';
import { connectorHandlers } from './connectors.ts';
import type { Handlers } from './handler.ts';
import { helpHandlers } from './help.ts';
import { importHandlers } from './import.ts';
import { inboundHandlers } from './inbound.ts';
import { inboxHandlers } from './inbox.ts';
import { modelHandlers } from './models.ts';
import { noticeHandlers } from './notices.ts';
import { oauthHandlers } from './oauth.ts';
import { observeHandlers } from './observe.ts';
import { peopleHandlers } from './people.ts';
import { requestHandlers } from './requests.ts';
import { sandboxHandlers } from './sandbox.ts';
import { sessionHandlers } from './session.ts';
import { spendHandlers } from './spend.ts';
import { ssoHandlers } from './sso.ts';
import { systemHandlers } from './system.ts';
import { trailHandlers } from './trail.ts';
import { tryHandlers } from './tries.ts';

export const handlers: Handlers<Routes> = {
  ...sessionHandlers,
  ...peopleHandlers,
  ...ssoHandlers,
  ...trailHandlers,
  ...auditHandlers,
  ...systemHandlers,
  ...catalogHandlers,
  ...importHandlers,
  ...connectorHandlers,
  ...sandboxHandlers,
  ...oauthHandlers,
  ...accountHandlers,
  ...inboundHandlers,
  ...inboxHandlers,
  ...configHandlers,
  ...spendHandlers,
  ...modelHandlers,
  ...accessHandlers,
  ...accessInsightHandlers,
  ...tryHandlers,
  ...approvalHandlers,
  ...noticeHandlers,
  ...requestHandlers,
  ...helpHandlers,
  ...observeHandlers,
};
