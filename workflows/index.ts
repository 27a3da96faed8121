export { approval } from './approval.ts';
export { repair } from './repair.ts';
