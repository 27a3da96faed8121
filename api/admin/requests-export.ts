import { pipeline } from 'node:stream/promises';
import type { Context } from 'koa';
import type { z } from 'zod';
import { request } from '../contract/requests.ts';

type Requests = AsyncIterable<z.output<typeof request>>;

const COLUMNS = Object.keys(request.shape).flatMap((key) =>
  key === 'tokens'
    ? ['input', 'output', 'estimated'].map((part) => ({
        key: `tokens.${part}`,
        header: `tokens_${part}`,
      }))
    : [{ key, header: key }],
);

export function sendJsonLines(ctx: Context, requests: Requests): Promise<void> {
  async function* lines() {
    for await (const one of requests) yield `${JSON.stringify(one)}\n`;
  }
  return download(ctx, 'jsonl', 'application/jsonl', () => pipeline(lines, ctx.res));
}

export async function sendCsv(ctx: Context, requests: Requests): Promise<void> {
  const { stringify } = await import('csv-stringify');
  const csv = stringify({
    columns: COLUMNS,
    header: true,
    // Without the mark, Excel reads the file in the machine's own code page.
    bom: true,
    record_delimiter: 'windows',
    escape_formulas: true,
    // Where a spreadsheet splits at semicolons or tabs, one in a name must not start a cell.
    quoted_string: true,
    cast: {
      boolean: String,
      string: (text) => text.replace(/(?<=[;\t\r\n])(?=[\s"]{0,8}[=+\-@])/g, "'"),
    },
  });
  return download(ctx, 'csv', 'text/csv', () => pipeline(requests, csv, ctx.res));
}

/** A failure cuts the connection, so that half a file is never taken for a whole one. */
async function download(
  ctx: Context,
  extension: string,
  type: string,
  send: () => Promise<void>,
): Promise<void> {
  ctx.status = 200;
  ctx.attachment(`sluice-requests-${new Date().toISOString().slice(0, 10)}.${extension}`);
  ctx.set('content-type', `${type}; charset=utf-8`);
  ctx.respond = false;
  await send().catch((error: unknown) => ctx.app.emit('error', error, ctx));
}
