export { approval } from './approval.ts';
export { checkRound, connectorCheck } from './connector-check.ts';
export { repair } from './repair.ts';

export * from './oauth-renewal.ts';
export * from './registry-sync.ts';
export * from './sandbox.ts';
