import { prettyJson } from '../format.ts';

interface Client {
  label: string;
  /** What to do with the text. */
  where: string;
  text: (url: string, authorization: string) => string;
}

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
const server = (url: string, Authorization: string) => ({
  sluice: { type: 'http', url, headers: { Authorization } },
});

export const CLIENTS = {
  claude: {
    label: 'Claude Code',
    where: 'Run this in a terminal.',
    text: (url, authorization) =>
      `claude mcp add --transport http sluice ${quoted(url)} --header ${quoted(`Authorization: ${authorization}`)}`,
  },
  cursor: {
    label: 'Cursor and others',
    where: 'Add this to ~/.cursor/mcp.json, or to any client that reads mcpServers.',
    text: (url, authorization) => prettyJson({ mcpServers: server(url, authorization) }),
  },
  vscode: {
    label: 'VS Code',
    where: 'Run “MCP: Open User Configuration”, and add this.',
    text: (url, authorization) => prettyJson({ servers: server(url, authorization) }),
  },
  codex: {
    label: 'Codex',
    where: 'Add this to ~/.codex/config.toml.',
    text: (url, authorization) =>
      [
        '[mcp_servers.sluice]',
        `url = ${JSON.stringify(url)}`,
        `http_headers = { Authorization = ${JSON.stringify(authorization)} }`,
      ].join('\n'),
  },
  curl: {
    label: 'curl',
    where: 'This lists the agent’s tools.',
    text: (url, authorization) =>
      [
        `curl ${quoted(url)}`,
        `-H ${quoted(`Authorization: ${authorization}`)}`,
        `-H 'Content-Type: application/json'`,
        `-H 'Accept: application/json, text/event-stream'`,
        `-d '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'`,
      ].join(' \\\n  '),
  },
} satisfies Record<string, Client>;
