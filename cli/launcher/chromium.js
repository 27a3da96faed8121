import { findOnPath, runStep, SetupError } from './shell.js';

/** It needs about half the processor time of a whole browser. */
const HEADLESS_SHELL = 'chromium-headless-shell';
const NAMES = [
  HEADLESS_SHELL,
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];

/** @returns {string} the browser that tests drive */
export function provideChromium() {
  const installed = process.env.SLUICE_TEST_BROWSER || findChromium();
  if (installed) return installed;

  if (process.getuid?.() === 0 && findOnPath('apt-get')) {
    runStep('Reading the package lists', 'apt-get', ['update']);
    runStep('Installing Chromium', 'apt-get', ['install', '--yes', HEADLESS_SHELL], {
      env: { DEBIAN_FRONTEND: 'noninteractive' },
    });
  }
  const chromium = findChromium();
  if (chromium) return chromium;
  throw new SetupError('The tests need Chromium: install it, or name it in SLUICE_TEST_BROWSER.');
}

function findChromium() {
  return NAMES.map(findOnPath).find(Boolean);
}
