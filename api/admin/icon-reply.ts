import { hash } from 'node:crypto';
import type { Context } from 'koa';
import type { Icon } from '../../core/catalog/icons.ts';

/** Opened on its own, an SVG is a document. This leaves it no script, form, request or origin. */
const INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

export function sendIcon(ctx: Context, icon: Icon | undefined, maxAgeSeconds: number): void {
  ctx.status = icon ? 200 : 204;
  if (!icon) return;
  ctx.set({
    'content-type': icon.type,
    'content-security-policy': INERT,
    'cache-control': `private, max-age=${maxAgeSeconds}`,
  });
  ctx.etag = hash('sha256', icon.bytes, 'base64url');
  if (ctx.fresh) ctx.status = 304;
  else ctx.body = icon.bytes;
}
