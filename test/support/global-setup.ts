export { startSharedBackends as default } from './backends.ts';
