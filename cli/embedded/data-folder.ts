import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { StartupError } from '../../core/problem.ts';

const SQLITE_BUSY = 5;

/** Where the embedded databases and the generated secrets are kept. */
export class DataFolder {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  path(name: string): string {
    return join(this.root, name);
  }

  /** SQLite is here for its file lock, which the kernel frees however the process ends. */
  lock(): Disposable {
    try {
      mkdirSync(this.root, { recursive: true });
      chmodSync(this.root, 0o700);
      const lock = new DatabaseSync(this.path('lock'));
      lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      return lock;
    } catch (error) {
      const { errcode, code } = error as { errcode?: number; code?: string };
      throw new StartupError(
        errcode === SQLITE_BUSY
          ? `Another Sluice is using the data folder ${this.root}: stop it, or set SLUICE_DATA_DIR to another folder.`
          : `The data folder ${this.root} cannot be used (${code}): set SLUICE_DATA_DIR to a folder that you can write.`,
      );
    }
  }

  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8').trim() : undefined;
  }

  /** A crash leaves the old text or the new, never a part. */
  write(name: string, text: string): string {
    const partial = this.path(`${name}.partial`);
    writeFileSync(partial, `${text}\n`, { mode: 0o600, flush: true });
    renameSync(partial, this.path(name));
    return text;
  }

  /** Made on first use. */
  secret(name: string): string {
    return this.read(name) ?? this.write(name, randomBytes(32).toString('hex'));
  }
}
