import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export const ERAS = ['modern', 'legacy'];

export function doorUrl(sluice, bridge) {
  return `${sluice.url}${bridge ? `/internal/mcp-proxy/${bridge}` : '/mcp'}`;
}

/** The official client, with an agent's key. */
export async function officialClient(sluice, key, { era = 'modern', bridge, capabilities } = {}) {
  const client = new Client(
    { name: 'test', version: '1.0.0' },
    { capabilities, ...(era === 'modern' && { versionNegotiation: { mode: 'auto' } }) },
  );
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(doorUrl(sluice, bridge)), { requestInit }),
  );
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

/** The headers and body of one request, in either era. */
export function wireRequest(key, era, id, method, params = {}) {
  const headers = {
    authorization: `Bearer ${key}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  if (era === 'legacy') {
    headers['mcp-protocol-version'] = '2025-11-25';
    return { headers, body: JSON.stringify({ jsonrpc: '2.0', id, method, params }) };
  }
  const name = params.name ?? params.uri;
  Object.assign(
    headers,
    { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method },
    name && {
      'mcp-name': /^[!-~]+$/.test(name)
        ? name
        : `=?base64?${Buffer.from(name).toString('base64')}?=`,
    },
  );
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
    ...params._meta,
  };
  return {
    headers,
    body: JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, _meta } }),
  };
}

/** A client that shows the bytes, for what an SDK would hide. Send big integers as `JSON.rawJSON`. */
export function wireClient(sluice, key, { era = 'modern', bridge } = {}) {
  let lastId = 0;

  async function send(method, params, { headers, signal } = {}) {
    const request = wireRequest(key, era, ++lastId, method, params);
    const response = await fetch(doorUrl(sluice, bridge), {
      method: 'POST',
      headers: { ...request.headers, ...headers },
      body: request.body,
      signal,
    });
    const text = await response.text();
    const isStream = response.headers.get('content-type')?.includes('event-stream');
    const messages = (
      isStream
        ? text
            .split('\n')
            .filter((line) => line.startsWith('data: '))
            .map((line) => line.slice(6))
        : [text]
    ).map((json) => JSON.parse(json));
    const { result, error } = messages.at(-1);
    const decision = result?._meta?.['sluice/decision'];
    return {
      status: response.status,
      text,
      result,
      error,
      notifications: messages.slice(0, -1),
      /** Sluice's own code, if it refused or paused the call. */
      code: error?.data?.code ?? decision?.code,
      approvalId: decision?.approval_id,
    };
  }

  const call = (name, args = {}, options) => send('tools/call', { name, arguments: args }, options);
  return {
    send,
    call,
    collect: (approvalId) => call('sluice__wait_for_approval', { approval_id: approvalId }),
    toolNames: async () => (await send('tools/list')).result.tools.map((tool) => tool.name),
  };
}
