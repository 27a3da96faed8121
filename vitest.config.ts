import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: [process.env.SLUICE_TEST_FILES ?? 'test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/each-file.ts',
    // Files wait for their servers about as long as they work, and share the modules that they load.
    maxWorkers: 3,
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
