// Reads the arguments of npx and uvx: their own flags, the package, and what goes to the server.
import { parsePackageSpec, type Runner } from '../connectors/package-spec.ts';
import { holdsSecret } from '../connectors/secret-spans.ts';
import { type Command, splitWords } from './command-line.ts';
import { type LocalTarget, Skip } from './model.ts';

const FLAGS: Record<Runner, { package: RegExp; takesValue: RegExp }> = {
  npx: {
    package: /^(?:-p|--package)$/,
    takesValue:
      /^(?:-[pcwC]|--(?:package|call|workspace|prefix|cache|loglevel|node-options|userconfig|shell|script-shell|before|tag|(?:https-)?proxy|(?:@.+:)?registry))$/,
  },
  uvx: {
    package: /^--from$/,
    takesValue:
      /^(?:-[pwifcbCP]|--(?:from|with(?:-editable|-requirements)?|python(?:-preference|-platform)?|(?:default-)?index(?:-strategy)?|(?:extra-)?index-url|find-links|(?:build-)?constraints?|overrides?|env-file|prerelease|resolution|fork-strategy|exclude-newer|(?:refresh|reinstall|upgrade|no-build|no-binary)-package|keyring-provider|link-mode|(?:cache-)?dir(?:ectory)?|project|config-(?:file|settings?)|color|allow-insecure-host|torch-backend))$/,
  },
};

const LEFT_OUT: [flag: RegExp, note: string][] = [
  [
    /registry$|^-[if]$|^--(?:default-|extra-)?index(?:-url)?$|^--find-links$/,
    'It names a package registry. Sluice installs from the one that its own machine is set up for, so check that the package there is the same.',
  ],
  [/^--with|^-w$/, 'The further packages that it asks for are not installed.'],
  [/^--python$|^-p$/, 'The Python version that it asks for is not kept.'],
  [/^--env-file$/, 'Its file of variables is not read.'],
];

/** These run whatever file or command they are given, which is not in the package. */
const INTERPRETER =
  /^(?:tsx|ts-node(?:-esm|-dev)?|node|nodemon|bun|deno|jiti|vite-node|python[\d.]*|uv|fastmcp|mcp)$/;
const SCRIPT = /\.(?:[cm]?[jt]sx?|py)(?::\w+)?$|^\.$/;
const COMMAND_RUNNER = /^(?:dotenv(?:-cli)?|@dotenvx\/dotenvx|env-cmd|envmcp|cross-env)$/;

export function readRunner(
  runner: Runner,
  { args: words }: Command,
  notes: string[],
): Omit<LocalTarget, 'env'> {
  const { flags, rest } = splitFlags(runner, words);
  if (runner === 'npx' && flags.some(([flag]) => flag === '-c' || flag === '--call'))
    throw new Skip('It has npx run a shell command. Name the package and its arguments instead.');

  const [first, ...args] = rest;
  if (!first) throw new Skip(`It gives ${runner} nothing to run.`);
  const named = flags.filter(([flag]) => FLAGS[runner].package.test(flag)).map(([, spec]) => spec);
  const spec = named.find((name) => name.includes(first)) ?? named[0] ?? first;
  const found = parsePackageSpec(runner, spec.replace(/(?:@|==)[<${].*$/s, ''));
  if (!found) throw new Skip(whyNotInRegistry(spec));

  const entry = named.length > 0 ? first.replace(/(?<=.)@.*/s, '') : undefined;
  const program = entry ?? found.name.replace(/\[.*/, '');
  if (INTERPRETER.test(program) && args.some((argument) => SCRIPT.test(argument)))
    throw new Skip(`It has ${program} run a script on your computer, which Sluice cannot reach.`);
  if (COMMAND_RUNNER.test(program))
    throw new Skip(`It starts another command through ${program}. Name that command itself.`);

  const others = flags.map(([flag]) => flag).filter((flag) => !FLAGS[runner].package.test(flag));
  if (named.length > 1) others.push('--with');
  for (const [pattern, note] of LEFT_OUT) {
    if (others.some((flag) => pattern.test(flag))) notes.push(note);
  }
  return { kind: 'stdio', runner, package: found, entry, args };
}

function splitFlags(
  runner: Runner,
  words: string[],
): { flags: [string, string][]; rest: string[] } {
  const flags: [string, string][] = [];
  // People write "-y name", or "name --flag", as one argument.
  const rest = words.flatMap((word, index) =>
    index === 0 && /^-\S+ /.test(word) ? splitWords(word) : word,
  );
  for (let word; (word = rest[0])?.startsWith('-');) {
    rest.shift();
    if (word === '--') break;
    const [flag = '', value] = word.split(/=(.*)/s);
    flags.push([flag, value ?? (FLAGS[runner].takesValue.test(flag) ? rest.shift() : '') ?? '']);
  }
  const [first = '', ...args] = rest;
  return { flags, rest: /^\S+ +--?[a-z]/i.test(first) ? [...splitWords(first), ...args] : rest };
}

function whyNotInRegistry(spec: string): string {
  const fix = 'Sluice runs only packages from a registry, at a pinned version.';
  if (/^(?:[.~/\\$%]|[a-z]:[\\/]|file:)/i.test(spec))
    return `It runs a folder or file on your computer. ${fix}`;
  if (/git[+@:]|github|gitlab|^[\w-]+\/[\w.-]+(?:#|$)/.test(spec))
    return `It installs from a Git repository. ${fix}`;
  return `What it runs is not the name of a package. ${fix}`;
}

const INSTEAD = new Map([
  ...['bunx', 'pnpx', 'pnpm', 'yarn'].map((program) => [program, 'npx'] as const),
  ['pipx', 'uvx'],
]);

export function whyNotImported({ program }: Command): string {
  const runner = INSTEAD.get(program);
  if (runner)
    return `It runs through ${program}. If the package also works with ${runner}, write that as the command.`;
  if (program === 'docker' || program === 'podman')
    return 'It runs a container. Look for the server in the catalog, which has those of Docker.';
  const canBeNamed = /^[\w.-]{1,40}$/.test(program) && !holdsSecret('', program);
  return `It runs ${canBeNamed ? program : 'a program'} on your computer. Sluice imports only addresses, and packages that npx or uvx runs.`;
}
