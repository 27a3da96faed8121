import type { z } from 'zod';
import {
  addChannel,
  channelInReach,
  editChannel,
  type Editing,
  mayManage,
  rotateSigningKey,
} from '../../core/notices/channels.ts';
import { sendTest } from '../../core/notices/deliver.ts';
import type { NoticeChannel } from '../../core/notices/model.ts';
import { secretsOf } from '../../core/notices/secrets.ts';
import type { Principal } from '../../core/people/model.ts';
import type { Services } from '../../core/services.ts';
import { pageOf } from '../../core/storage/paging.ts';
import type * as contract from '../contract/notices.ts';
import { type Handlers, listOf } from './handler.ts';
import { channelView, deliveryView } from './notices-views.ts';

interface Request {
  principal: Principal;
  services: Services;
}

function change<Result>(
  { principal, services }: Request,
  edit: (editing: Editing) => Result,
): Promise<Result> {
  const { organization, vault } = services;
  return organization.change((draft) => edit({ draft, vault, editor: principal }));
}

function named({ principal, services }: Request, name: string): NoticeChannel {
  return channelInReach(principal, name, services.organization.snapshot.noticeChannels.get(name));
}

async function withSecret(
  services: Services,
  channel: NoticeChannel,
): Promise<z.output<typeof contract.channel> & { signing_secret: string | null }> {
  const { uid, target } = channel;
  return {
    ...(await channelView(services, channel)),
    signing_secret:
      target.kind === 'webhook'
        ? secretsOf(services.vault, uid).open(target.sealedSigningKey)
        : null,
  };
}

export const noticeHandlers: Handlers<typeof contract.noticeRoutes> = {
  'GET /api/notice-channels': async ({ query, principal, services }) => {
    const channels = services.organization.snapshot.noticeChannels.all();
    const page = pageOf(
      channels.filter((channel) => mayManage(principal, channel)),
      query,
    );
    return listOf(
      page,
      await Promise.all(page.items.map((channel) => channelView(services, channel, 1))),
    );
  },

  'POST /api/notice-channels': async (request) => {
    const { name: id, team, target: form } = request.body;
    const added = await change(request, (editing) =>
      addChannel(editing, { id, team: team ?? undefined, form }),
    );
    return withSecret(request.services, added);
  },

  'GET /api/notice-channels/{name}': (request) =>
    channelView(request.services, named(request, request.params.name)),

  'PATCH /api/notice-channels/{name}': async (request) => {
    const { enabled, target: form } = request.body;
    const edited = await change(request, (editing) =>
      editChannel(editing, request.params.name, { enabled, form }),
    );
    return channelView(request.services, edited);
  },

  'DELETE /api/notice-channels/{name}': (request) =>
    change(request, ({ draft }) =>
      draft.remove('noticeChannels', named(request, request.params.name).id),
    ),

  'POST /api/notice-channels/{name}/secret': async (request) =>
    withSecret(
      request.services,
      await change(request, (editing) => rotateSigningKey(editing, request.params.name)),
    ),

  'POST /api/notice-channels/{name}/test': async (request) => {
    const channel = named(request, request.params.name);
    const { target } = channel;
    // The admin token has no address of its own.
    const recipient = request.principal.email ?? (target.kind === 'email' ? target.from : '');
    return deliveryView(await sendTest(request.services, channel, recipient), false);
  },
};
