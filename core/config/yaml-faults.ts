// Syntax errors in words of our own, since the library's can quote the file, and so a secret.
import type { ErrorCode } from 'yaml';

export const QUOTE_IT = 'If this is one value, put it in quotes.';
const INDENT = 'Line up the keys of one map, and indent what belongs under a key.';

export const NOT_YAML = `This is not valid YAML. ${INDENT} ${QUOTE_IT}`;

export const SYNTAX_FAULTS: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: 'A bare * or & needs a name after it. For the policy entry, write "*" in quotes.',
  BAD_DQ_ESCAPE: 'This \\ escape is not valid in double quotes. Double it, or use single quotes.',
  BAD_INDENT: `The indentation is wrong, or a bracket is not closed. ${INDENT}`,
  BAD_SCALAR_START: 'A value cannot start with this character. Put it in quotes.',
  BLOCK_AS_IMPLICIT_KEY: `A key stands where none can. ${INDENT} ${QUOTE_IT}`,
  MISSING_CHAR: 'A quote, bracket, comma, colon or "- " is missing here. Add it.',
  MULTILINE_IMPLICIT_KEY: 'This key has no ": " after it. Add a colon and a space.',
  TAG_RESOLVE_FAILED: `Tags that start with ! are not supported. ${QUOTE_IT}`,
};

/** Left by pasting, hard to see, and a better explanation than the parser's when it fails. */
export const UNSEEN_FAULTS: [pattern: RegExp, message: string][] = [
  [/^ *\t/m, 'YAML cannot be indented with tabs. Use spaces.'],
  [/(?:^ *|[:-])\u00A0/m, 'This is a no-break space (U+00A0). Type an ordinary space.'],
  [/^```/m, 'This is a Markdown code fence. Remove it, and the one that closes it.'],
];
