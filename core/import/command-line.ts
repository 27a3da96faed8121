// Takes the shells and other wrappers off a command, down to the program that it really starts.
import { parse as parseShell } from 'shell-quote';
import { type Pair, Skip } from './model.ts';

const MAX_WRAPPERS = 8;
const NEEDS_SHELL =
  'It needs a shell to expand a variable or to run several commands. Write it as one plain npx or uvx command.';

/** Such as `C:\Program Files\nodejs\npx.cmd`, whose space splits nothing. */
const PATH_WITH_SPACES =
  /^(?:[a-z]:[\\/]|[/~%$])(?:(?! [-/]).){0,260}?(?:[\\/](?:npx|uvx?|node)|\.(?:exe|cmd|bat))(?= |$)/i;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

export interface Command {
  /** In lower case, without its folder or its Windows extension. */
  program: string;
  args: string[];
  /** The variables that the command line itself sets. */
  env: Pair[];
}

/** Splits at spaces outside quotes. Backslashes stay, since they are mostly Windows paths. */
export function splitWords(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|<[\w ]{1,80}>|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

function splitCommand(line: string): string[] {
  const path = PATH_WITH_SPACES.exec(line)?.[0];
  return path ? [path, ...splitWords(line.slice(path.length))] : splitWords(line);
}

export function unwrapCommand([line = '', ...args]: string[]): Command {
  let words = [...splitCommand(line), ...args];
  const env: Pair[] = [];
  for (let depth = 0; depth < MAX_WRAPPERS; depth++) {
    for (let set; (set = ASSIGNMENT.exec(words[0] ?? '')); words.shift())
      env.push({ name: set[1] ?? '', value: set[2] ?? '' });
    const [path = '', ...rest] = words;
    const program = programOf(path);
    const inner = WRAPPERS.get(program)?.(rest);
    if (!inner?.length) return { program, args: rest, env };
    words = inner;
  }
  throw new Skip(NEEDS_SHELL);
}

function programOf(path: string): string {
  const file = path.split(/[\\/]/).at(-1) ?? '';
  return file.toLowerCase().replace(/\.(?:exe|cmd|bat|ps1)$/, '');
}

/** Given a wrapper's arguments, the command inside; or nothing, if it is not used as a wrapper. */
type Unwrap = (args: string[]) => string[] | undefined;

function after(args: string[], flag: RegExp): string[] | undefined {
  const at = args.findIndex((argument) => flag.test(argument));
  return at === -1 ? undefined : args.slice(at + 1);
}

const posixShell: Unwrap = (args) => {
  const [script] = after(args, /^-[il]*c[il]*$/) ?? [];
  if (script === undefined) return undefined;
  const refuse = (): never => {
    throw new Skip(NEEDS_SHELL);
  };
  if (/[`\n]/.test(script.trim())) refuse();
  try {
    return parseShell(script, refuse).map((word) => {
      if (typeof word === 'string') return word;
      return 'pattern' in word ? word.pattern : refuse();
    });
  } catch {
    return refuse();
  }
};

function windowsShell(flag: RegExp): Unwrap {
  return (args) => {
    const [line = '', ...rest] = after(args, flag) ?? [];
    const words = [...splitCommand(line.replace(/^& /, '')), ...rest];
    if (words.some((word) => /^[&|;]|&&|;$|^\d?>/.test(word) && !word.includes('=')))
      throw new Skip(NEEDS_SHELL);
    return words;
  };
}

function withoutFlags(args: string[], takesValue: RegExp): string[] {
  let at = 0;
  while (args[at]?.startsWith('-')) at += takesValue.test(args[at] ?? '') ? 2 : 1;
  return args.slice(at);
}

const WRAPPERS = new Map<string, Unwrap>([
  ...['sh', 'bash', 'zsh', 'dash', 'fish'].map((name) => [name, posixShell] as const),
  ['cmd', windowsShell(/^\/{1,2}[ck]$/i)],
  ['powershell', windowsShell(/^-c(?:ommand)?$/i)],
  ['pwsh', windowsShell(/^-c(?:ommand)?$/i)],
  ['wsl', (args) => withoutFlags(args, /^(?:-[du]|--(?:distribution|user|cd|shell-type))$/)],
  ['env', (args) => withoutFlags(args, /^(?:-[uC]|--unset|--chdir)$/)],
  ['exec', (args) => args],
  ['call', (args) => args],
  ['node', ([script = '', ...args]) => (script.endsWith('npx-cli.js') ? ['npx', ...args] : [])],
  ['npm', ([verb, ...args]) => (verb === 'exec' || verb === 'x' ? asNpx(args) : [])],
  ['uv', asUvx],
]);

/** `npm exec` takes the first `--` for itself, wherever it stands. */
function asNpx(args: string[]): string[] {
  return ['npx', ...args.filter((_, index) => index !== args.indexOf('--'))];
}

function asUvx(args: string[]): string[] {
  const at = args.findIndex((word, index) => word === 'tool' && args[index + 1] === 'run');
  return at === -1 ? [] : ['uvx', ...args.toSpliced(at, 2)];
}
