import type { Trust } from '../outbound/address.ts';

export const CHANNEL_KINDS = ['slack', 'email', 'webhook'] as const;
export const MAIL_SECURITIES = ['starttls', 'tls', 'none'] as const;
export const NOTICE_EVENTS = ['requested', 'second_needed', 'expiring', 'test'] as const;
export const DELIVERY_STATES = ['waiting', 'sent', 'failed', 'dropped', 'muted'] as const;

type ChannelKind = (typeof CHANNEL_KINDS)[number];
export type NoticeEvent = (typeof NOTICE_EVENTS)[number];

/** A Slack address is itself the credential, and many webhooks' are, so only the host is in clear. */
export interface Address {
  host: string;
  sealedUrl: string;
  trust: Trust;
}

export interface SlackTarget extends Address {
  kind: 'slack';
}

export interface WebhookTarget extends Address {
  kind: 'webhook';
  sealedSigningKey: string;
  /** The key before the last rotation, which signs too until its receiver has had time to change. */
  retiring?: { sealedSigningKey: string; until: string };
}

export interface MailServer {
  host: string;
  port: number;
  security: (typeof MAIL_SECURITIES)[number];
  username?: string;
  from: string;
}

export interface MailTarget extends MailServer {
  kind: 'email';
  sealedPassword?: string;
}

export type Target = SlackTarget | WebhookTarget | MailTarget;

/** Somewhere that notices of approvals go. */
export interface NoticeChannel {
  id: string;
  uid: string;
  createdAt: string;
  /** Left out, it is told of every team's requests. */
  team?: string;
  enabled: boolean;
  /** The person who answers for where it leads. None for the admin token. */
  keeper?: string;
  /** Switched off because its keeper may no longer manage it. */
  lapsed?: true;
  target: Target;
}

/** One notice on its way through one channel. */
export interface Delivery {
  _id: string;
  /** None for a test. */
  approvalId?: string;
  channel: string;
  channelUid: string;
  kind: ChannelKind;
  event: NoticeEvent;
  state: (typeof DELIVERY_STATES)[number];
  createdAt: Date;
  attempts: number;
  attemptedAt?: Date;
  retryAt?: Date;
  /** In Sluice's own words. It never repeats what the other end said. */
  problem?: string;
  /** The addresses that a mail server has taken, which a retry leaves out. */
  reached?: string[];
  /** The agent's next requests are muted. */
  isLastOfBurst?: boolean;
}

/** How one attempt went. */
export interface Attempt extends Pick<Delivery, 'problem' | 'reached'> {
  /** `gone`: the receiver has said that it wants no more. */
  result: 'sent' | 'retry' | 'failed' | 'gone';
  retryAfterMs?: number;
}
