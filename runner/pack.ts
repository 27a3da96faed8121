// `node runner/pack.ts FOLDER` writes the runner there as JavaScript. Stripping its types at each
// start would cost every sandbox 17 MB.
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { stripTypeScriptTypes } from 'node:module';
import { dirname, join } from 'node:path';

export const SOURCE_ROOT = join(import.meta.dirname, '..');

export function runnerSources(): string[] {
  return globSync(['runner/*.ts', 'core/json/{parse,scanner,value}.ts'], {
    cwd: SOURCE_ROOT,
  }).sort();
}

function pack(folder: string): void {
  for (const source of runnerSources()) {
    const code = stripTypeScriptTypes(readFileSync(join(SOURCE_ROOT, source), 'utf8'));
    const target = join(folder, source.replace(/\.ts$/, '.mjs'));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, code.replaceAll(/( from '[^']+)\.ts'/g, "$1.mjs'"));
  }
}

if (import.meta.main) pack(process.argv[2] ?? 'build/runner');
