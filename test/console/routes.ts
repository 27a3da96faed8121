import { globSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('../../console/src/routes', import.meta.url));
const GROUP_OR_OPTIONAL = /^\(.+\)$|^\[\[.+\]\]$/;

/** Every page of the console, as in `/agents/[name]`. */
export const ROUTES = globSync('**/+page.svelte', { cwd: FOLDER })
  .map((file) => file.split(/[/\\]/).slice(0, -1))
  .map((parts) => `/${parts.filter((part) => !GROUP_OR_OPTIONAL.test(part)).join('/')}`)
  .toSorted();
