import type { Step } from '../call.ts';

export const applyArgumentRules: Step = () => undefined;

export const applyResultRules: Step = () => undefined;
