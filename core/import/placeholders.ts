// What stands in a file for a value that its reader must supply.

export interface Placeholder {
  start: number;
  end: number;
  /** The variable that it refers to. A hint, such as `<your key>`, refers to none. */
  variable?: string;
  fallback?: string;
}

const NAME = String.raw`[A-Za-z_][\w.-]{0,79}`;
const SOURCE = String.raw`(?:(?:env|localEnv|input|config|secrets?|user_config|process\.env)[:.])?`;
/** Inside a longer word, these marks are more likely part of a password. */
const apart = (pattern: string): string => String.raw`(?<![A-Za-z\d])${pattern}(?![A-Za-z\d])`;

const VARIABLES = [
  String.raw`\$?\{\{ ?${SOURCE}(${NAME}) ?\}\}`,
  String.raw`\$\{${SOURCE}(${NAME})(?::?-(?<fallback>[^{}]{0,1024}))?\}`,
  String.raw`\{env:(${NAME})\}`,
  apart(String.raw`\$(?:env:)?([A-Z][A-Z\d_]{2,79})`),
  apart(String.raw`%([A-Z_]{2}[A-Z\d_]{2,78})%`),
];
const HINTS = [
  String.raw`\$\{[^{}]{1,200}\}`,
  apart(String.raw`\{${NAME}\}`),
  apart(String.raw`<{1,2}[\p{L}_][\p{L}\d _./'-]{1,79}>{1,2}`),
  apart(String.raw`\[(?:YOUR|your)[\w -]{1,79}\]`),
  String.raw`(?<![\w-])(?:[a-z]{2,6}[-_])?(?:YOUR|[Yy]our|INSERT|REPLACE)[-_][\w-]{1,79}`,
  String.raw`(?<![\w-])[\w-]{1,79}[-_](?:HERE|here|AQUI|aqui)(?![\w-])`,
  String.raw`(?<![\w-])(?:[\w-]{1,12}[-_])?(?:x{4,80}|X{4,80}|\*{3,80}|\.{3})(?![\w./-])`,
  String.raw`^(?:CHANGE_?ME|change[-_]?me|REDACTED|TODO)$`,
];
const PLACEHOLDER = new RegExp([...VARIABLES, ...HINTS].join('|'), 'gu');

export function placeholdersIn(text: string): Placeholder[] {
  return [...text.matchAll(PLACEHOLDER)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    variable: match.slice(1).find(Boolean),
    fallback: match.groups?.fallback,
  }));
}

export function replacePlaceholders(text: string, by: (placeholder: string) => string): string {
  return text.replace(PLACEHOLDER, by);
}
