import { SecretSlots, secretSpans } from './secret-spans.ts';

/** The name of the flag that an argument is the value of, or '' if it stands alone. */
export function flagBefore(args: string[], index: number): string {
  const [, flag = ''] = /^--?([A-Za-z][\w.-]{0,79})$/.exec(args[index - 1] ?? '') ?? [];
  if (/^(?:--[a-z]|-[A-Za-z]$)/.test(args[index] ?? '')) return '';
  const isPassword = flag === 'p' && args.includes('-u') && !/^\d{1,5}$/.test(args[index] ?? '');
  return isPassword ? 'password' : flag;
}

/**
 * Puts `{name}` in the place of each secret among a command's arguments.
 * @param named the values of those that already stand there as `{name}`
 */
export function takeArgumentSecrets(
  typed: string[],
  named: Record<string, string> = {},
): { args: string[]; secrets: Map<string, string> } {
  const slots = new SecretSlots(named);
  const marks = Object.keys(named).map((name) => `{${name}}`);
  const args = typed.map((argument, index) => {
    const spans = secretSpans(argument, flagBefore(typed, index)).filter(({ start, end }) => {
      const around = argument.slice(Math.max(0, start - 1), end + 1);
      return !marks.some((mark) => around.includes(mark));
    });
    return slots.take(argument, spans);
  });
  return { args, secrets: slots.values };
}
