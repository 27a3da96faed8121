// Writes the released form of Sluice to build/package, or to the folder given. Node strips no types
// inside node_modules, so it is JavaScript, with every file and line where its source has it.
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { stripTypeScriptTypes } from 'node:module';
import { dirname, join } from 'node:path';
import { runnerSources } from '../runner/pack.ts';
import { packageFolder, projectRoot } from './launcher/shell.js';

const SOURCES = '{activities,api,cli,core,runner,workflows}/**/*.ts';
const COPIED = [
  'package.json',
  'build/console',
  'build/workflows.js',
  'cli/launcher',
  // The runner's image is built from its source, on the user's engine.
  'runner/Dockerfile',
  ...runnerSources(),
];

function asJavaScript(source: string): string {
  const code = stripTypeScriptTypes(readFileSync(join(projectRoot, source), 'utf8'));
  // Imports, and the paths of modules that run as threads or programs.
  return code.replaceAll(/'([\w./-]+)\.ts'/g, (literal, stem: string) => {
    const isModule = [dirname(source), '.'].some((folder) =>
      existsSync(join(projectRoot, folder, `${stem}.ts`)),
    );
    return isModule ? `'${stem}.js'` : literal;
  });
}

const [output = packageFolder] = process.argv.slice(2);
if (output === packageFolder) rmSync(output, { recursive: true, force: true });
for (const path of COPIED) cpSync(join(projectRoot, path), join(output, path), { recursive: true });
for (const source of globSync(SOURCES, { cwd: projectRoot })) {
  const target = join(output, source.replace(/\.ts$/, '.js'));
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, asJavaScript(source));
}
