import type { CallRecord } from '../api/types.ts';

type Tokens = NonNullable<CallRecord['tokens']>;

export const isRound = ({ resource }: CallRecord): boolean => resource.startsWith('model:');
export const isWait = ({ resource }: CallRecord): boolean =>
  resource === 'tool:sluice/wait_for_approval';

/** From the start of the first step to the end of the last, in milliseconds. */
export function spanOf(steps: CallRecord[]): { start: number; length: number } {
  const start = Math.min(...steps.map(({ at }) => Date.parse(at)));
  const end = Math.max(...steps.map(({ at, duration_ms }) => Date.parse(at) + (duration_ms ?? 0)));
  return { start, length: end - start };
}

export function tokensOf({ input, output, estimated }: Tokens): string {
  const [read, written] = [input, output].map((tokens) => tokens.toLocaleString('en'));
  return `${read} in, ${written} out${estimated ? ', estimated' : ''}`;
}

export function totalsOf(steps: CallRecord[]): { tokens: Tokens; micros: number } {
  const sum = (of: (step: CallRecord) => number | null | undefined) =>
    steps.reduce((total, step) => total + (of(step) ?? 0), 0);
  return {
    tokens: {
      input: sum(({ tokens }) => tokens?.input),
      output: sum(({ tokens }) => tokens?.output),
      estimated: steps.some(({ tokens }) => tokens?.estimated),
    },
    micros: sum(({ cost_micros }) => cost_micros),
  };
}
