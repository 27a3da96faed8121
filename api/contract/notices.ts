import { z } from 'zod';
import {
  CHANNEL_KINDS,
  DELIVERY_STATES,
  MAIL_SECURITIES,
  NOTICE_EVENTS,
} from '../../core/notices/model.ts';
import { slug } from '../../core/organization/names.ts';
import { email } from './person-fields.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const mailServer = z.object({
  host: z
    .string()
    .trim()
    .toLowerCase()
    .refine(
      (host) => z.union([z.hostname(), z.ipv6()]).safeParse(host).success,
      'Enter the host alone, such as smtp.example.com, with no scheme and no port',
    ),
  port: z.int().min(1).max(65_535),
  security: z.enum(MAIL_SECURITIES).default('starttls'),
  username: z
    .string()
    .trim()
    .max(320)
    .regex(/^\P{Cc}*$/u, 'Use printable characters')
    .optional(),
  from: email,
});

const target = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.enum(['slack', 'webhook']),
    url: z
      .string()
      .trim()
      .max(2_048)
      .regex(/^https?:\/\/\S+$/i, {
        error: 'Enter a whole address that starts with https://',
        abort: true,
      })
      .refine((url) => URL.canParse(url), 'This is not a valid address')
      .optional()
      .describe('Kept secret. In an edit, left out keeps it'),
  }),
  z.strictObject({
    kind: z.literal('email'),
    ...mailServer.shape,
    password: z.string().max(2_048).optional().describe('In an edit, left out keeps it'),
  }),
]);

export const delivery = z
  .object({
    id: z.string(),
    approval_id: z.string().nullable(),
    channel: z.string(),
    kind: z.enum(CHANNEL_KINDS),
    event: z.enum(NOTICE_EVENTS),
    state: z.enum(DELIVERY_STATES),
    attempts: z.int(),
    attempted_at: timestamp.nullable(),
    retry_at: timestamp.nullable(),
    problem: z.string().nullable(),
  })
  .meta({ id: 'NoticeDelivery' });

export const channel = z
  .object({
    name: z.string(),
    kind: z.enum(CHANNEL_KINDS),
    team: z.string().nullable().describe('Null for the whole organization'),
    enabled: z.boolean(),
    lapsed: z
      .boolean()
      .describe('Switched off, since whoever entered its address lost the right to'),
    host: z.string(),
    mail: z
      .object({
        port: z.int(),
        security: z.enum(MAIL_SECURITIES),
        username: z.string().nullable(),
        from: z.string(),
      })
      .nullable(),
    created_at: timestamp,
    deliveries: z.array(delivery).describe('The latest 20, newest first; in a list, the latest'),
  })
  .meta({ id: 'NoticeChannel' });

const withSecret = channel.extend({
  signing_secret: z.string().nullable().describe("A webhook's, shown this once"),
});

/** The handlers ask for more: see `mayManage`. */
const forApprovers = { access: 'approvals.decide', scoped: true } as const;

export const noticeRoutes = {
  'GET /api/notice-channels': {
    summary: 'List the notice channels that you manage',
    ...forApprovers,
    query: pageQuery,
    reply: pageSchema(channel),
  },
  'POST /api/notice-channels': {
    summary: 'Add a notice channel',
    ...forApprovers,
    body: z.strictObject({ name: slug, team: z.string().max(64).nullish(), target }),
    reply: withSecret,
    status: 201,
  },
  'GET /api/notice-channels/{name}': {
    summary: 'Show a notice channel',
    ...forApprovers,
    reply: channel,
  },
  'PATCH /api/notice-channels/{name}': {
    summary: 'Change a notice channel',
    ...forApprovers,
    body: z.strictObject({ enabled: z.boolean().optional(), target: target.optional() }),
    reply: channel,
  },
  'DELETE /api/notice-channels/{name}': { summary: 'Delete a notice channel', ...forApprovers },
  'POST /api/notice-channels/{name}/secret': {
    summary: "Replace a webhook's signing secret",
    ...forApprovers,
    reply: withSecret,
  },
  'POST /api/notice-channels/{name}/test': {
    summary: 'Send a test notice',
    ...forApprovers,
    changesNothing: true,
    reply: delivery,
  },
} satisfies RouteTable;
