import { looksSecret } from './headers.ts';

/** Puts `{name}` in the place of each secret among a command's arguments. */
export function takeArgumentSecrets(
  typed: string[],
  named: Record<string, string> = {},
): { args: string[]; secrets: Map<string, string> } {
  const secrets = new Map(Object.entries(named));
  const take = (label: string, value: string): string => {
    if ([...secrets.keys()].some((name) => value.includes(`{${name}}`))) return value;
    const name = secrets.has(label) ? `${label}-${secrets.size + 1}` : label;
    secrets.set(name, value);
    return `{${name}}`;
  };
  const args = typed.map((argument, index) => {
    const [, flag] = /^--?([\w-]+)$/.exec(typed[index - 1] ?? '') ?? [];
    if (flag && looksSecret(flag) && !argument.startsWith('-')) return take(flag, argument);
    const [, lead, key = '', value] = /^(-*([\w-]+)=)(.+)$/s.exec(argument) ?? [];
    if (value && looksSecret(key)) return lead + take(key, value);
    return argument.replace(/(?<=:\/\/[^/:@]*:).+(?=@)/, (password) => take('password', password));
  });
  return { args, secrets };
}
