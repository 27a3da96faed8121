// How each client is set up with the console's text, and sent on the errand. Each gives up on a
// call after 60 s: by default, or where it would wait longer, because it is told to here.
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectRoot } from '../../../cli/launcher/shell.js';
import { runErrand } from './errand.mjs';
import { npmPackage, pythonPackage, VERSIONS } from './packages.ts';

export const CLIENT_TIMEOUT_MS = 60_000;

const DUMMY_KEY = 'not-a-key';
const supportFile = (name) => readFileSync(join(import.meta.dirname, name), 'utf8');
const fromNpm = (name) => ({ version: VERSIONS[name], programs: npmPackage(name) });
const fromPypi = (name) => ({ version: VERSIONS[name], programs: pythonPackage(name) });
const ownVersionOf = (name) =>
  JSON.parse(readFileSync(join(projectRoot, 'node_modules', name, 'package.json'))).version;

async function runTypeScript({ home, text }) {
  symlinkSync(join(projectRoot, 'node_modules'), join(home.path, 'node_modules'));
  home.write('errand.mjs', supportFile('errand.mjs'));
  home.write(
    'main.mjs',
    `${text}
    const { runErrand } = await import('./errand.mjs');
    const seen = await runErrand({
      listTools: () => sluice.listTools(),
      callTool: (call) => sluice.callTool(call),
    });
    console.log(JSON.stringify(seen));
    await sluice.close();`,
  );
  return JSON.parse(await home.run('node main.mjs'));
}

/** The first SDK differs only in where its classes are. */
const forFirstSdk = (text) =>
  text.replace(
    /^import .*/,
    `import { Client } from '@modelcontextprotocol/sdk/client/index.js';
    import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';`,
  );

async function runOpenAiAgents({ home, text, model, programs }) {
  home.write('config.py', text);
  home.write('main.py', supportFile('agent.py'));
  const env = {
    OPENAI_API_KEY: DUMMY_KEY,
    OPENAI_BASE_URL: `${model.url}/v1`,
    OPENAI_AGENTS_DISABLE_TRACING: '1',
  };
  await home.run('python main.py', { programs, env });
  return model.seen;
}

async function runClaudeCode({ home, text, model, programs }, setUp = text, flags = '') {
  const env = {
    ANTHROPIC_API_KEY: DUMMY_KEY,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    // On a busy machine, it would begin without the server.
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '120000',
    MCP_CONNECT_TIMEOUT_MS: '120000',
    MCP_CONNECTION_NONBLOCKING: 'false',
    MCP_TOOL_TIMEOUT: String(CLIENT_TIMEOUT_MS),
  };
  const run = `claude -p 'Refund order A-1.' --tools '' --allowedTools mcp__sluice ${flags}`;
  await home.run(`${setUp}\n${run}`, { programs, env });
  return model.seen;
}

async function runCodex({ home, text, model, programs }) {
  home.write(
    '.codex/config.toml',
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1" }

${text}
required = true
tool_timeout_sec = ${CLIENT_TIMEOUT_MS / 1000}
`,
  );
  await home.run("codex exec --skip-git-repo-check 'Refund order A-1.'", { programs });
  return model.seen;
}

function runInspector({ home, text, programs }) {
  // npx finds the pinned copy here, and so downloads none.
  symlinkSync(dirname(programs), join(home.path, 'node_modules'));
  const env = { npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  const run = async (command) => JSON.parse(await home.run(command, { env, mayFail: true }));
  return runErrand({
    listTools: () => run(text),
    callTool: ({ name, arguments: args }) =>
      run(
        text.replace(
          'tools/list',
          `tools/call --tool-name ${name} --tool-args-json '${JSON.stringify(args)}'`,
        ),
      ),
  });
}

/** `config` names the console's text. `run` returns the tools and answers that the client saw. */
export const REAL_CLIENTS = [
  {
    name: 'TypeScript SDK',
    config: 'typescript',
    version: ownVersionOf('@modelcontextprotocol/client'),
    run: runTypeScript,
  },
  {
    name: 'TypeScript SDK 1',
    config: 'typescript',
    version: ownVersionOf('@modelcontextprotocol/sdk'),
    run: (scene) => runTypeScript({ ...scene, text: forFirstSdk(scene.text) }),
  },
  {
    name: 'Python SDK',
    config: 'python',
    ...fromPypi('mcp'),
    async run({ home, text, programs }) {
      home.write('config.py', text);
      home.write('main.py', supportFile('errand.py'));
      return JSON.parse(await home.run('python main.py', { programs }));
    },
  },
  {
    name: 'MCP Inspector',
    config: 'inspector',
    ...fromNpm('@modelcontextprotocol/inspector'),
    run: runInspector,
  },
  {
    name: 'OpenAI Agents',
    config: 'openaiAgents',
    ...fromPypi('openai-agents'),
    run: runOpenAiAgents,
  },
  {
    name: 'OpenAI Agents with its 5 s default',
    config: 'openaiAgents',
    ...fromPypi('openai-agents'),
    givesUpMs: 5_000,
    run: (scene) =>
      runOpenAiAgents({ ...scene, text: scene.text.replace(/client_session_timeout.*/, '') }),
  },
  {
    name: 'Claude Code',
    config: 'claude',
    ...fromNpm('@anthropic-ai/claude-code'),
    run: runClaudeCode,
  },
  {
    name: 'Claude Code with an mcpServers file',
    config: 'cursor',
    ...fromNpm('@anthropic-ai/claude-code'),
    run(scene) {
      scene.home.write('servers.json', scene.text);
      return runClaudeCode(scene, '', '--mcp-config servers.json');
    },
  },
  { name: 'Codex', config: 'codex', ...fromNpm('@openai/codex'), run: runCodex },
];
