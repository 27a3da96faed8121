import { expect, test } from 'vitest';
import { Session } from '../../core/upstream/session.ts';

test.each(['ping', 'roots/list'])('a flood of %s takes only a few connections', (method) => {
  const posts = [];
  const dispatcher = { dispatch: (request) => posts.push(request) };
  const endpoint = { url: new URL('http://127.0.0.1/mcp'), headers: {}, dispatcher };
  const session = new Session(endpoint, 'http', '2025-11-25');
  for (let id = 0; id < 5_000; id++) session.receive({ jsonrpc: '2.0', id, method });
  expect(posts.length).toBe(16);
});
