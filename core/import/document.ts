// Reads JSON as people save and paste it: with comments, inside code fences, or without its braces.
import {
  createScanner,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { Problem } from '../problem.ts';

export const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_DEPTH = 64;

const FENCED = /^[ \t]*(```|~~~)[^\n]*\n([^]*?)(?:^[ \t]*\1|(?![^]))/dgm;
/** Strings and comments come first, so that nothing inside them counts as filler. */
const FILLER =
  /("(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$))|(?:\.{3}|…),?|[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/g;

const FAULTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'a name in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is more after the last closing brace',
  UnexpectedEndOfComment: 'a comment is not closed',
  UnexpectedEndOfString: 'a closing quote is missing',
  InvalidEscapeCharacter: 'a backslash must be written twice',
  InvalidUnicode: 'a backslash must be written twice',
  InvalidCharacter: 'a string holds a tab or another control character',
};

/** A JSON value whose numbers are kept as they were written. */
export type Value = string | boolean | null | Value[] | Settings;
export interface Settings {
  [key: string]: Value | undefined;
}

export interface Document {
  root?: Node;
  errors: ParseError[];
  valueOf(node: Node): Value;
  lineOf(node: Node): number;
  /** Names the place and the fault, and quotes nothing. */
  describe(error: ParseError): string;
}

export function refuseTooLarge(): never {
  throw new Problem(
    413,
    'text_too_large',
    'The text is larger than 1 MiB. Import only the part that lists the servers.',
  );
}

/** One for the whole text, or one for each of its code blocks that holds JSON. */
export function readDocuments(file: string): Document[] {
  if (Buffer.byteLength(file) > MAX_TEXT_BYTES) refuseTooLarge();
  const text = file.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const placeOf = placeFinder(text);
  const blocks = [...text.matchAll(FENCED)]
    .map((match) => ({ source: match[2] ?? '', start: match.indices?.[2]?.[0] ?? 0 }))
    .filter(({ source }) => /^\s*(?:[{["“]|\/[/*])/.test(source) && !/^\s*\[\w/.test(source));

  return (blocks.length > 0 ? blocks : [{ source: text, start: 0 }]).map(({ source, start }) => {
    const { json, root, errors, shift } = parseEitherQuotes(source);
    const at = (offset: number) => placeOf(start + Math.min(offset - shift, source.length));
    return {
      root,
      errors,
      valueOf: (node) => valueOf(node, json),
      lineOf: (node) => at(node.offset).line,
      describe: ({ error, offset }) => {
        const { line, column } = at(offset);
        const fault = FAULTS[printParseErrorCode(error)] ?? 'this is not JSON';
        return `line ${line}, column ${column}: ${fault}`;
      },
    };
  });
}

interface Parsed {
  json: string;
  root?: Node;
  errors: ParseError[];
  /** How many characters were put before the source. */
  shift: number;
}

function parseEitherQuotes(source: string): Parsed {
  const plain = parse(source);
  if (plain.errors.length === 0 || !/[“”„]/.test(source)) return plain;
  const straightened = parse(source.replace(/[“”„]/g, '"'));
  return straightened.errors.length < plain.errors.length ? straightened : plain;
}

function parse(source: string): Parsed {
  const tidy = source.replace(FILLER, (all, kept?: string) => kept ?? ' '.repeat(all.length));
  const first = createScanner(tidy, true);
  first.scan();
  const isFragment = tidy[first.getTokenOffset()] === '"';
  const json = isFragment ? `{${tidy}\n}` : tidy.trimEnd().replace(/,$/, '');
  refuseDeepNesting(json);
  const errors: ParseError[] = [];
  const root = parseTree(json, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return { json, root, errors, shift: isFragment ? 1 : 0 };
}

function refuseDeepNesting(json: string): void {
  let depth = 0;
  const enter = (): void => {
    if (++depth > MAX_DEPTH)
      throw new Problem(400, 'nested_too_deep', `The text nests deeper than ${MAX_DEPTH} levels.`);
  };
  const leave = (): void => {
    depth--;
  };
  visit(json, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
  });
}

export function membersOf(node: Node): [name: string, value: Node][] {
  if (node.type !== 'object') return [];
  return (node.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    name && value ? [[name.value as string, value] as [string, Node]] : [],
  );
}

function valueOf(node: Node, json: string): Value {
  if (node.type === 'number') return json.slice(node.offset, node.offset + node.length);
  if (node.type === 'array') return (node.children ?? []).map((item) => valueOf(item, json));
  if (node.type === 'string') return (node.value as string).toWellFormed();
  if (node.type !== 'object') return node.value as boolean | null;
  return Object.fromEntries(membersOf(node).map(([name, value]) => [name, valueOf(value, json)]));
}

export function isSettings(value: Value | undefined): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Places are mostly asked for in order, so each search goes on from the last. */
function placeFinder(text: string): (offset: number) => { line: number; column: number } {
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf('\n');
  return (offset) => {
    if (offset < lineStart) [line, lineStart, lineEnd] = [1, 0, text.indexOf('\n')];
    while (lineEnd !== -1 && lineEnd < offset)
      [line, lineStart, lineEnd] = [line + 1, lineEnd + 1, text.indexOf('\n', lineEnd + 1)];
    return { line, column: offset - lineStart + 1 };
  };
}
