import { holds } from '../../core/people/model.ts';
import { pageOf } from '../../core/storage/paging.ts';
import type * as contract from '../contract/catalog.ts';
import { summaryView } from './connector-views.ts';
import { type Handlers, listOf } from './handler.ts';

export const catalogHandlers: Handlers<typeof contract.catalogRoutes> = {
  'GET /api/connectors': async ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const visible = snapshot.connectors
      .all()
      .filter(
        ({ scope }) =>
          scope.kind !== 'personal' ||
          scope.owner === principal.id ||
          holds(principal, 'organization.settings.manage'),
      );
    const page = pageOf(visible, query);
    const health = await services.health.of(page.items);
    return listOf(
      page,
      page.items.map((connector) => summaryView(snapshot, connector, health.get(connector.uid))),
    );
  },
};
