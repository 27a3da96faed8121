// The symmetric scheme of Standard Webhooks.
import { createHmac, randomBytes } from 'node:crypto';
import type { Attempt, WebhookTarget } from '../model.ts';
import type { Notice } from '../notice.ts';
import { type Means, post } from './post.ts';

const KEY_PREFIX = 'whsec_';

export function newSigningKey(): string {
  return KEY_PREFIX + randomBytes(32).toString('base64');
}

export function signature(key: string, id: string, timestamp: string, body: string): string {
  const hmac = createHmac('sha256', Buffer.from(key.slice(KEY_PREFIX.length), 'base64'));
  return `v1,${hmac.update(`${id}.${timestamp}.${body}`).digest('base64')}`;
}

export function sendToWebhook(
  means: Means,
  target: WebhookTarget,
  notice: Notice,
): Promise<Attempt> {
  const { retiring } = target;
  const signers = retiring && new Date(retiring.until) > new Date() ? [target, retiring] : [target];
  const id = `msg_${notice.id}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const body = JSON.stringify(notice.payload);
  return post(means, target, body, {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signers
      .map(({ sealedSigningKey }) => means.secrets.open(sealedSigningKey))
      .map((key) => signature(key, id, timestamp, body))
      .join(' '),
  });
}
