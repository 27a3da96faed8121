// `npm run test:clients` runs the real clients with these texts.
import { prettyJson } from '../format.ts';

interface Client {
  label: string;
  /** What to do with the text. */
  where: string;
  text: (url: string, key: string) => string;
}

const lines = (...each: string[]) => each.join('\n');
const command = (...each: string[]) => each.join(' \\\n  ');
const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
/** A JSON string is also one in TOML, TypeScript and Python. */
const literal = (text: string) => JSON.stringify(text);
const bearer = (key: string) => literal(`Bearer ${key}`);
const header = (key: string) => quoted(`Authorization: Bearer ${key}`);
const server = (url: string, key: string) => ({
  sluice: { type: 'http', url, headers: { Authorization: `Bearer ${key}` } },
});

export const CLIENTS = {
  claude: {
    label: 'Claude Code',
    where: 'Run this in a terminal.',
    text: (url, key) =>
      `claude mcp add --transport http sluice ${quoted(url)} --header ${header(key)}`,
  },
  cursor: {
    label: 'Cursor and others',
    where: 'Add this to ~/.cursor/mcp.json, or to any client that reads mcpServers.',
    text: (url, key) => prettyJson({ mcpServers: server(url, key) }),
  },
  vscode: {
    label: 'VS Code',
    where: 'Run “MCP: Open User Configuration”, and add this.',
    text: (url, key) => prettyJson({ servers: server(url, key) }),
  },
  codex: {
    label: 'Codex',
    where: 'Add this to ~/.codex/config.toml.',
    text: (url, key) =>
      lines(
        '[mcp_servers.sluice]',
        `url = ${literal(url)}`,
        `http_headers = { Authorization = ${bearer(key)} }`,
        '# Sluice asks for approval itself.',
        'default_tools_approval_mode = "approve"',
      ),
  },
  typescript: {
    label: 'TypeScript',
    where: 'Install @modelcontextprotocol/client, then call sluice.listTools().',
    text: (url, key) =>
      lines(
        'import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";',
        '',
        'const sluice = new Client(',
        '  { name: "agent", version: "1.0.0" },',
        '  { versionNegotiation: { mode: "auto" } },',
        ');',
        'await sluice.connect(',
        `  new StreamableHTTPClientTransport(new URL(${literal(url)}), {`,
        `    requestInit: { headers: { Authorization: ${bearer(key)} } },`,
        '  }),',
        ');',
      ),
  },
  python: {
    label: 'Python',
    where: 'Install mcp, and use this inside “async with sluice”.',
    text: (url, key) =>
      lines(
        'from mcp import Client',
        'from mcp.client.oauth import BearerAuth',
        '',
        `sluice = Client(${literal(url)}, auth=BearerAuth(${literal(key)}))`,
      ),
  },
  openaiAgents: {
    label: 'OpenAI Agents',
    where: 'Inside “async with sluice”, give your Agent mcp_servers=[sluice].',
    text: (url, key) =>
      lines(
        'from agents.mcp import MCPServerStreamableHttp',
        '',
        'sluice = MCPServerStreamableHttp(',
        '    {',
        `        "url": ${literal(url)},`,
        `        "headers": {"Authorization": ${bearer(key)}},`,
        '    },',
        '    # The default of 5 s is too short to wait for an approval.',
        '    client_session_timeout_seconds=60,',
        ')',
      ),
  },
  inspector: {
    label: 'Inspector',
    where: 'This lists the agent’s tools.',
    text: (url, key) =>
      command(
        `npx @modelcontextprotocol/inspector --cli ${quoted(url)}`,
        `--transport http --header ${header(key)}`,
        '--method tools/list',
      ),
  },
  curl: {
    label: 'curl',
    where: 'This lists the agent’s tools.',
    text: (url, key) =>
      command(
        `curl ${quoted(url)}`,
        `-H ${header(key)}`,
        `-H 'Content-Type: application/json'`,
        `-H 'Accept: application/json, text/event-stream'`,
        `-d '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'`,
      ),
  },
} satisfies Record<string, Client>;
