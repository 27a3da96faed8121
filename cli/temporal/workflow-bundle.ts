import { fileURLToPath } from 'node:url';

export const WORKFLOW_BUNDLE = fileURLToPath(new URL('../../build/workflows.js', import.meta.url));
