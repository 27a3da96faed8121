// The library's own `toJS` forgets lines, and its checks of keys and aliases are quadratic.
import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type ParsedNode,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { isObject } from '../json/value.ts';
import { Findings, type Path } from './findings.ts';
import { NOT_YAML, QUOTE_IT, SYNTAX_FAULTS, UNSEEN_FAULTS } from './yaml-faults.ts';

const MAX_DEPTH = 100;
/** Words, marks and gaps. 8 MiB of tools has under two million. */
const MAX_LEXEMES = 2_500_000;
/** These two count every alias as written out. */
const MAX_VALUES = 1_000_000;
const MAX_CHARACTERS = 32 * 1024 * 1024;

const TOO_MANY_VALUES =
  'With its aliases written out, the file holds too many values to read. Remove what repeats.';

export interface Yaml {
  data: unknown;
  /** The same data, with each number and boolean as the text that was typed. */
  asTyped: () => unknown;
  findings: Findings;
}

/** @throws `InvalidFile` unless the text is YAML. Lesser faults are left in `findings`. */
export function readYaml(file: string, text: string): Yaml {
  const reader = new Reader(file, ({ value }) => value);
  const root = reader.parse(text);
  return {
    data: reader.read(root),
    asTyped: () => new Reader(file, ({ source }) => source).read(root),
    findings: reader.findings,
  };
}

interface Size {
  values: number;
  characters: number;
}

class Reader {
  readonly findings: Findings;
  readonly #lines = new LineCounter();
  /** Where each key of a map and each item of a list is written. */
  readonly #offsets = new WeakMap<object, Map<PropertyKey, number>>();
  readonly #anchors = new Map<string, Size & { value: unknown }>();
  readonly #size: Size = { values: 0, characters: 0 };
  readonly #scalarOf: (scalar: Scalar.Parsed) => unknown;
  #data: unknown;

  constructor(file: string, scalarOf: (scalar: Scalar.Parsed) => unknown) {
    this.#scalarOf = scalarOf;
    this.findings = new Findings(file, (path) => this.#place(this.#offsetOf(path)));
  }

  parse(text: string): ParsedNode | null {
    const composer = new Composer({
      merge: false,
      resolveKnownTags: false,
      schema: 'core',
      uniqueKeys: false,
    });
    const documents = [...composer.compose(this.#tokens(text))];
    const faults = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
    if (faults.length > 0) this.#refuseSyntax(text, faults);
    const [first, second] = documents.filter(
      ({ contents }) => !isScalar(contents) || contents.value !== null,
    );
    if (second) this.#error(second.range[0], 'A second document starts here. Remove the "---".');
    // An empty file is more often an accident than a wish to remove everything.
    if (!first) this.#error(0, 'The file is empty. To declare nothing, write {}.');
    this.findings.throwIfInvalid();
    return first?.contents ?? null;
  }

  read(root: ParsedNode | null): unknown {
    return (this.#data = this.#valueOf(root));
  }

  #refuseSyntax(text: string, faults: YAMLError[]): never {
    for (const [pattern, message] of UNSEEN_FAULTS) {
      const offset = text.search(pattern);
      if (offset >= 0) this.#error(offset, message);
    }
    // What the parser says after one of those is mostly its echo.
    this.findings.throwIfInvalid();
    const byLine = Map.groupBy(faults, ({ pos }) => this.#place(pos[0]).line);
    for (const [fault] of byLine.values())
      if (fault) this.#error(fault.pos[0], SYNTAX_FAULTS[fault.code] ?? NOT_YAML);
    throw this.findings.refusal();
  }

  /** Feeds the parser piece by piece, so that a file past a limit is not read to its end. */
  *#tokens(text: string): Generator<CST.Token> {
    const parser = new Parser(this.#lines.addNewLine);
    this.#lines.addNewLine(0);
    let lexemes = 0;
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > MAX_DEPTH)
        this.#stop(parser.offset, 'The file is nested too deeply. Close what is open above here.');
      if (++lexemes > MAX_LEXEMES) this.#stop(parser.offset, TOO_MANY_VALUES);
    }
    yield* parser.end();
  }

  #valueOf(node: ParsedNode | null): unknown {
    if (!node) return null;
    if (isAlias(node)) {
      const anchor = this.#anchors.get(node.source);
      if (!anchor)
        this.#stop(
          node.range[0],
          `No anchor of this name ends above this alias. Define it first. ${QUOTE_IT}`,
        );
      this.#grow(node, anchor);
      return anchor.value;
    }
    const before = { ...this.#size };
    this.#grow(node, { values: 1, characters: isScalar(node) ? node.source.length : 0 });
    const value = isScalar(node)
      ? this.#scalarOf(node)
      : isMap(node)
        ? this.#mapOf(node)
        : this.#listOf(node.items);
    if (node.anchor) {
      this.#anchors.set(node.anchor, {
        value,
        values: this.#size.values - before.values,
        characters: this.#size.characters - before.characters,
      });
    }
    return value;
  }

  #listOf(items: ParsedNode[]): unknown[] {
    const list = items.map((item) => this.#valueOf(item));
    this.#offsets.set(list, new Map(items.map((item, index) => [index, item.range[0]])));
    return list;
  }

  #mapOf(node: YAMLMap.Parsed): object {
    const map: Record<string, unknown> = {};
    const offsets = new Map<PropertyKey, number>();
    const merged: unknown[] = [];
    for (const { key, value } of node.items) {
      const name = isScalar(key) ? key.source : this.#valueOf(key);
      const member = this.#valueOf(value);
      const offset = key.range[0];
      if (typeof name !== 'string' || name === '__proto__') {
        this.#error(offset, `This cannot be a key. ${QUOTE_IT}`);
      } else if (name === '<<') {
        const sources = [member].flat();
        if (!sources.every(isObject)) this.#error(offset, '<< takes a map, as in "<<: *defaults".');
        for (const source of sources) merged.push(source);
      } else if (offsets.has(name)) {
        const { line } = this.#place(offsets.get(name) ?? 0);
        this.#error(offset, `This key is a duplicate of the one on line ${line}; keep one.`);
      } else {
        map[name] = member;
        offsets.set(name, offset);
      }
    }
    for (const source of merged.filter(isObject)) {
      for (const [name, offset] of this.#offsets.get(source) ?? []) {
        if (offsets.has(name)) continue;
        map[String(name)] = source[String(name)];
        offsets.set(name, offset);
      }
    }
    this.#offsets.set(map, offsets);
    return map;
  }

  #grow(node: ParsedNode, by: Size): void {
    this.#size.values += by.values;
    this.#size.characters += by.characters;
    if (this.#size.values > MAX_VALUES || this.#size.characters > MAX_CHARACTERS)
      this.#stop(node.range[0], TOO_MANY_VALUES);
  }

  /** A path that leads to nothing is placed at the last thing on its way. */
  #offsetOf(path: Path): number {
    let offset = 0;
    let value = this.#data;
    for (const key of path) {
      const next = value instanceof Object ? this.#offsets.get(value)?.get(key) : undefined;
      if (next === undefined) break;
      offset = next;
      value = Reflect.get(value as object, key);
    }
    return offset;
  }

  #place(offset: number): { line: number; column: number } {
    const { line, col } = this.#lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  }

  #error(offset: number, message: string): void {
    this.findings.add({ severity: 'error', ...this.#place(offset), message });
  }

  #stop(offset: number, message: string): never {
    this.#error(offset, message);
    throw this.findings.refusal();
  }
}
