// Real servers, and what is asked of each. One with `stdio` runs in Sluice's sandbox, and a second
// time outside it; one with `serve` is a single server that both ways lead to.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { vi } from 'vitest';
import { startEverything } from '../../support/everything.ts';
import { freePort } from '../../support/ports.ts';
import { npmPackage, pythonPackage, VERSIONS } from './packages.ts';

const REFERENCE = '@modelcontextprotocol/server-';

/** A sandbox has a /tmp of its own, so both copies of a server can use this one name. */
export const SCRATCH = `/tmp/sluice-server-${randomUUID()}`;

const call = (name, args = {}) => ['callTool', { name, arguments: args }];

const npx = (name, fields) => ({
  name: REFERENCE + name,
  command: join(npmPackage(REFERENCE + name), `mcp-server-${name}`),
  stdio: { runner: 'npx', package: `${REFERENCE}${name}@${VERSIONS[REFERENCE + name]}`, ...fields },
});

async function startShop(name) {
  const port = await freePort();
  const python = join(pythonPackage(name), 'python');
  const child = spawn(python, [join(import.meta.dirname, 'shop.py'), name, String(port)], {
    env: { FASTMCP_CHECK_FOR_UPDATES: 'off' },
    stdio: 'ignore',
  });
  const url = `http://127.0.0.1:${port}/mcp`;
  await vi.waitFor(() => fetch(url, { method: 'OPTIONS' }), { timeout: 300_000, interval: 250 });
  return { url, [Symbol.asyncDispose]: async () => void child.kill('SIGKILL') };
}

const OF_EVERYTHING = [
  call('echo', { message: 'Olá, 世界 🌍' }),
  call('get-sum', { a: 0.1, b: 0.2 }),
  call('get-tiny-image'),
  call('get-annotated-message', { messageType: 'error', includeImage: true }),
  call('get-resource-links', { count: 2 }),
  call('get-structured-content', { location: 'Chicago' }),
  ['listPrompts'],
  ['getPrompt', { name: 'args-prompt', arguments: { city: 'Porto' } }],
  ['listResources'],
  ['listResourceTemplates'],
  ['readResource', { uri: 'demo://resource/static/document/features.md' }],
  [
    'complete',
    {
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'E' },
    },
  ],
];

const OF_THE_SHOP = [
  call('place', { order: { lines: [{ item: 'pão' }], note: null } }),
  call('count', { to: 3 }),
  call('fail'),
  ['listPrompts'],
  ['getPrompt', { name: 'greet', arguments: { name: 'everybody' } }],
  ['listResourceTemplates'],
  ['readResource', { uri: 'shop://items/tea' }],
];

const file = `${SCRATCH}/notes.txt`;
const entities = [{ name: 'Sluice', entityType: 'gateway', observations: ['Keeps records'] }];

export const REAL_SERVERS = [
  { ...npx('everything'), requests: OF_EVERYTHING },
  { name: `${REFERENCE}everything`, serve: startEverything, requests: OF_EVERYTHING },
  {
    ...npx('filesystem', { args: ['/tmp'] }),
    requests: [
      call('create_directory', { path: SCRATCH }),
      call('write_file', { path: file, content: 'one\ntwo\n' }),
      call('edit_file', { path: file, edits: [{ oldText: 'two', newText: 'três' }] }),
      call('read_text_file', { path: file }),
      call('directory_tree', { path: SCRATCH }),
      call('read_text_file', { path: `${SCRATCH}/absent` }),
    ],
  },
  {
    ...npx('memory', { env: [{ name: 'MEMORY_FILE_PATH', value: `${SCRATCH}.jsonl` }] }),
    requests: [
      call('create_entities', { entities }),
      call('search_nodes', { query: 'records' }),
      call('delete_entities', { entityNames: ['Sluice'] }),
      call('read_graph'),
    ],
  },
  {
    ...npx('sequential-thinking'),
    requests: [
      call('sequentialthinking', {
        thought: 'First.',
        thoughtNumber: 1,
        totalThoughts: 2,
        nextThoughtNeeded: true,
      }),
    ],
  },
  {
    name: 'mcp-server-time',
    command: join(pythonPackage('mcp-server-time'), 'mcp-server-time'),
    stdio: {
      runner: 'uvx',
      package: `mcp-server-time==${VERSIONS['mcp-server-time']}`,
      args: ['--local-timezone=UTC'],
    },
    requests: [
      call('convert_time', {
        source_timezone: 'UTC',
        time: '09:30',
        target_timezone: 'Asia/Tokyo',
      }),
      call('get_current_time', { timezone: 'Nowhere/Land' }),
    ],
  },
  { name: 'fastmcp', serve: () => startShop('fastmcp'), requests: OF_THE_SHOP },
  { name: 'mcp', serve: () => startShop('mcp'), requests: OF_THE_SHOP },
].map((server) => ({ ...server, over: server.stdio ? 'stdio' : 'HTTP' }));
