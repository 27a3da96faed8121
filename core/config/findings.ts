import { Problem } from '../problem.ts';
import { counted } from '../words.ts';

/** The keys and indexes that lead from the top of the file to a value. */
export type Path = readonly PropertyKey[];

/** Something to tell the file's author. The message ends in the fix, and never holds a secret. */
export interface Finding {
  severity: 'error' | 'warning';
  line: number;
  column: number;
  message: string;
}

export type Locate = (path: Path) => Pick<Finding, 'line' | 'column'>;

/** Collects all that is wrong with a file, so that one run tells the whole story. */
export class Findings {
  readonly #file: string;
  readonly #locate: Locate;
  /** By their text: a fault under an anchor is told once, however many aliases repeat it. */
  readonly #found = new Map<string, Finding>();

  constructor(file: string, locate: Locate) {
    this.#file = file;
    this.#locate = locate;
  }

  get warnings(): string[] {
    return this.#lines('warning');
  }

  error(path: Path, message: string): void {
    this.add({ severity: 'error', ...this.#locate(path), message });
  }

  warn(path: Path, message: string): void {
    this.add({ severity: 'warning', ...this.#locate(path), message });
  }

  add(finding: Finding): void {
    const { line, column, severity, message } = finding;
    this.#found.set(`${this.#file}:${line}:${column}: ${severity}: ${message}`, finding);
  }

  /** An empty collection for the same file. */
  fresh(): Findings {
    return new Findings(this.#file, this.#locate);
  }

  refusal(): InvalidFile {
    return new InvalidFile(this.#file, this.#lines('error'));
  }

  throwIfInvalid(): void {
    if (this.#found.values().some(({ severity }) => severity === 'error')) throw this.refusal();
  }

  #lines(severity: Finding['severity']): string[] {
    return [...this.#found]
      .filter(([, finding]) => finding.severity === severity)
      .toSorted(([, a], [, b]) => a.line - b.line || a.column - b.column)
      .map(([text]) => text);
  }
}

export class InvalidFile extends Problem {
  /** Each as `file:line:column: error: message`, which editors and CI turn into links. */
  readonly errors: string[];

  constructor(file: string, errors: string[]) {
    super(
      400,
      'invalid_file',
      `${file} has ${counted(errors.length, 'error')}, so nothing was changed.`,
    );
    this.errors = errors;
  }
}
