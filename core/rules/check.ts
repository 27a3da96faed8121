import RE2 from 're2';
import type { Rule } from './model.ts';

export interface RuleFault {
  /** The path from the rule to the field at fault. */
  key: (string | number)[];
  message: string;
}

const MATCHERS = ['regex', 'maxLength', 'allow', 'secrets'] as const;

/** Half of what RE2 gives a pattern. One that needs more leaves too little to search fast with. */
const PATTERN_MEMORY = 4 * 1024 * 1024;

/** RE2's words for a fault, and the way around it. */
const REWRITES: [complaint: RegExp, advice: string][] = [
  [
    /^invalid perl operator: \(\?<?[=!]/,
    'RE2 has no look-around. Match the surrounding text too, as in id=[0-9]+ for (?<=id=)[0-9]+.',
  ],
  [
    /^invalid escape sequence: \\[1-9k]/,
    'RE2 has no backreferences. Write out each alternative, as in "[^"]*"|\'[^\']*\'.',
  ],
  [
    /^pattern too large|could not be compiled/,
    "It is too large for RE2's fixed memory. Repeat fewer times or use a narrower class, as in [A-Za-z]{100} for \\p{L}{100}.",
  ],
  [
    /^invalid repetition size/,
    'A repetition counts to 1000 at most, with nested counts multiplied. Lower the count, or write the repetition twice in a row.',
  ],
];

/** What makes a rule unusable, beyond the types of its fields. */
export function ruleFaults(rule: Rule): RuleFault[] {
  const { id, applies, argument, match } = rule;
  const faults: RuleFault[] = [];
  const fault = (key: string[], problem: string) =>
    faults.push({ key, message: `Rule ${id} ${problem}` });

  const named = MATCHERS.filter((matcher) => match[matcher] !== undefined);
  if (named.length === 0)
    fault(['match'], 'has no matcher. Give it one of regex, maxLength, allow or secrets.');
  if (named.length > 1)
    fault(['match'], `names ${named.join(' and ')}. Keep exactly one matcher in each rule.`);

  const advice = match.regex === undefined ? undefined : adviceOn(match.regex);
  if (advice) fault(['match', 'regex'], `has an invalid regex. ${advice}`);

  if (applies === 'results' && argument !== undefined)
    fault(['argument'], 'names an argument but applies to results only. Remove one of the two.');
  if (applies === 'results' && match.allow)
    fault(
      ['match', 'allow'],
      'uses allow but applies to results only. allow lists the values of arguments: set applies to arguments, or use regex.',
    );
  return faults;
}

function adviceOn(source: string): string | undefined {
  if (source === '') return 'It is empty. Write the text that it should find.';
  try {
    RE2(source, 'u');
    RE2.Set([source], 'u', { maxMem: PATTERN_MEMORY });
    return undefined;
  } catch (error) {
    const complaint = (error as Error).message;
    const rewrite = REWRITES.find(([known]) => known.test(complaint));
    return rewrite?.[1] ?? `RE2 reports: ${complaint}. Put \\ before a character meant literally.`;
  }
}
