// From one entry's settings to the server that Sluice would connect to, or the reason why not.

import { headerNameFaults } from '../connectors/headers.ts';
import { localPackageFaults } from '../connectors/local.ts';
import { parseServerUrl } from '../connectors/server-url.ts';
import { bridgeNamed, readBridge } from './bridges.ts';
import { type Command, unwrapCommand } from './command-line.ts';
import { isSettings, type Settings } from './document.ts';
import { type LocalTarget, type Pair, type RemoteTarget, Skip, type Target } from './model.ts';
import { placeholdersIn, replacePlaceholders } from './placeholders.ts';
import { readRunner, whyNotImported } from './runners.ts';
import { connectionOf, type Launch } from './settings.ts';

const MAX_WORDS = 200;
const MAX_URL_LENGTH = 8_192;
const MAX_VALUE_LENGTH = 64 * 1024;

const SET_BY_SLUICE = /^(?:accept|content-type|connection|host|mcp-protocol-version)$/i;
const OF_THE_COMPUTER =
  /^(?:path|pathext|home|userprofile|(?:local)?appdata|systemroot|comspec|programfiles|te?mp|tmpdir|node_path|nvm_dir|pythonpath|virtual_env)$/i;
const LOCAL_PATH = /(?:^|=)(?:[~.]{0,2}\/|[a-z]:[\\/]|\.$|\$\{(?:workspace|userHome|HOME))/i;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

export function readTarget(entry: Settings, notes: string[]): Target {
  const connection = connectionOf(entry);
  const target = connection.kind === 'remote' ? connection : readLaunch(connection, notes);
  if (entry.envFile) notes.push('Its file of variables is not read.');
  if ([entry.oauth, entry.auth].filter(isSettings).some((app) => app.clientId ?? app.CLIENT_ID))
    notes.push('Its OAuth app belongs to the client, so Sluice introduces itself instead.');
  if (entry.headersHelper) notes.push('The command that makes its headers is not run.');
  return target.kind === 'remote' ? checkedRemote(target, notes) : checkedLocal(target, notes);
}

function readLaunch({ words, env: given }: Launch, notes: string[]): Target {
  if (words.length + given.length > MAX_WORDS || words.join('').length > MAX_VALUE_LENGTH)
    throw new Skip(
      `Its command is over the limit of ${MAX_WORDS} arguments and variables, or 64 KiB.`,
    );
  const command = unwrapCommand(words);
  const env = [...new Map([...given, ...command.env].map((pair) => [pair.name, pair])).values()];
  const { program } = command;
  if (program !== 'npx' && program !== 'uvx') {
    const remote = bridgeWithoutRunner(command, env, notes);
    if (!remote) throw new Skip(whyNotImported(command));
    return remote;
  }

  const runnerNotes: string[] = [];
  const local = readRunner(program, command, runnerNotes);
  const bridge = bridgeNamed(local.package.name);
  if (!bridge) {
    notes.push(...runnerNotes);
    return { ...local, env };
  }
  const remote = readBridge(bridge, local.args, env, notes);
  if (!remote) throw new Skip(`It runs ${bridge} without the address of a remote server.`);
  return remote;
}

/** A bridge is never run, so it does not matter whether it is installed or what would fetch it. */
function bridgeWithoutRunner(
  { program, args }: Command,
  env: Pair[],
  notes: string[],
): RemoteTarget | undefined {
  const fetches = /^(?:bunx?|pnp[mx]|yarn|pipx)$/.test(program);
  const words = fetches ? args : [program, ...args];
  const at = fetches ? words.findIndex(bridgeNamed) : 0;
  const bridge = bridgeNamed(words[at] ?? '');
  return bridge ? readBridge(bridge, words.slice(at + 1), env, notes) : undefined;
}

function checkedRemote(target: RemoteTarget, notes: string[]): RemoteTarget {
  if (target.url.length > MAX_URL_LENGTH) throw new Skip('Its url is over the limit of 8 KiB.');
  if (placeholdersIn(target.url)[0]?.start !== 0) {
    const { hostname } = parseServerUrl(replacePlaceholders(target.url, () => '1'));
    if (LOOPBACK.test(hostname))
      notes.push(`${hostname} will mean the machine that Sluice runs on.`);
  }
  const headers = target.headers
    .filter(({ name }) => !SET_BY_SLUICE.test(name))
    .map(({ name, value }) => ({ name, value: value.trim() }));
  const [fault] = headerNameFaults(headers.map(({ name }) => name)).values();
  if (fault) throw new Skip(fault);
  refuseLongValues(headers);
  return { ...target, headers };
}

function checkedLocal(target: LocalTarget, notes: string[]): LocalTarget {
  const env = target.env.filter(({ name }) => !OF_THE_COMPUTER.test(name));
  const fault = localPackageFaults({
    ...target,
    package: target.package.name,
    env: env.map(({ name }) => name),
    egress: [],
  }).find(({ key }) => key !== 'package');
  if (fault) throw new Skip(fault.message);
  refuseLongValues(env);

  const dropped = target.env.filter((pair) => !env.includes(pair)).map(({ name }) => name);
  if (dropped.length > 0)
    notes.push(`Left out, because it describes your computer: ${dropped.join(', ')}.`);
  if ([...target.args, ...env.map(({ value }) => value)].some((text) => LOCAL_PATH.test(text)))
    notes.push('It names a path on your computer, which a sandbox cannot see.');
  return { ...target, env };
}

function refuseLongValues(pairs: Pair[]): void {
  const long = pairs.find(({ value }) => value.length > MAX_VALUE_LENGTH);
  if (long) throw new Skip(`The value of ${long.name} is over the limit of 64 KiB.`);
}
