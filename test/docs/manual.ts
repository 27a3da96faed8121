import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../../cli/launcher/shell.js';

export const pathOf = (file) => join(projectRoot, file);

/** Each page's text, by its path from the project's root. */
export const PAGES = Object.fromEntries(
  globSync(['*.md', 'docs/*.md'], { cwd: projectRoot })
    .toSorted()
    .map((file) => [file, readFileSync(pathOf(file), 'utf8')]),
);

/** The fenced blocks of one language, as `{ page, text }`. */
export function blocksIn(language) {
  const fenced = new RegExp(`^ *\`\`\`${language}\\n(.*?)^ *\`\`\``, 'gms');
  return Object.entries(PAGES).flatMap(([page, markdown]) =>
    [...markdown.matchAll(fenced)].map(([, text]) => ({ page, text })),
  );
}
