import { chromium } from 'playwright-core';

export const OWNER = {
  name: 'Owner',
  email: 'owner@example.com',
  password: 'a long enough password',
};

/** Chromium logs each refused request; whether one was expected is for the test to say. */
const REFUSED_REQUEST =
  /^Failed to load resource: (the server responded|net::ERR_(CONNECTION|INCOMPLETE|EMPTY))/;

export function launchBrowser() {
  return chromium.launch({
    executablePath: process.env.SLUICE_TEST_BROWSER,
    args: [
      '--disable-background-networking',
      '--disable-gpu',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}

/**
 * A page with cookies of its own. `page.faults` gathers script and CSP errors, pop-up boxes and
 * requests to any other host.
 */
export async function openPage(browser, sluice, options = {}) {
  const context = await browser.newContext({
    baseURL: sluice.url,
    viewport: { width: 1280, height: 800 },
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
  page.on('dialog', (box) => {
    // A test may leave a form half filled.
    if (box.type() === 'beforeunload') return box.accept();
    faults.push(`A box said: ${box.message()}`);
    return box.dismiss();
  });
  page.on('console', (message) => {
    if (message.type() === 'error' && !REFUSED_REQUEST.test(message.text()))
      faults.push(message.text());
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== sluice.url) faults.push(`Asked for ${request.url()}`);
  });

  return Object.assign(page, {
    faults,
    button: (name) => page.getByRole('button', { name, exact: true }),
    link: (name) => page.getByRole('link', { name, exact: true }),
    field: (label) => page.getByLabel(label, { exact: true }),
    /** Waits until the text is on the screen. */
    shows: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** Presses the button of that name in the open dialog. */
    confirm: (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click(),
    [Symbol.asyncDispose]: () => context.close(),
  });
}

/** Creates the owner, and leaves the page signed in. */
export async function setUpOwner(page, sluice) {
  const token = new URL(sluice.setupLink).hash.replace('#token=', '');
  const reply = await page.request.post('/api/setup', { data: { token, ...OWNER } });
  if (!reply.ok()) throw new Error(await reply.text());
}
