import * as fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { endSchedules } from './namespaces.ts';

fc.configureGlobal({ seed: Number(process.env.SLUICE_TEST_SEED ?? 20_270_102) });

// The next file runs in the same process.
afterAll(() => void vi.unstubAllEnvs());

afterAll(endSchedules);
