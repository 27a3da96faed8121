// What an admin waits for: the lists of the admin API, and the console's pages in a real browser.
import { provideChromium } from '../../../cli/launcher/chromium.js';
import { launchBrowser, openPage, setUpOwner } from '../../support/browser.ts';
import { startSluice } from '../../support/sluice.ts';
import { LARGE, seededOrganization, spreadLoad, USUAL } from '../organization.ts';
import { median, printTable, timeEach } from '../scenario.ts';

const RUNS = 5;
const CALLS = 2_000;

const LISTS = [
  'agents',
  'agents?search=agent-99',
  'agents/agent-0/tools',
  'teams',
  'connectors',
  'connectors?limit=1000',
  'connectors/server-0',
  'tools',
  'tools/server-0/tool-0',
  'rules',
  'inbox',
  'spend/agents',
  'spend/tools',
  'trail',
];

const PAGES = [
  '/',
  '/connectors',
  '/connectors/server-0',
  '/tools/server-0/tool-0',
  '/teams',
  '/teams/team-0',
  '/agents',
  '/agents/agent-0',
  '/add-agent',
  '/add-team',
  '/access',
  '/requests',
  '/overview',
  '/spend',
  '/trail',
  '/configuration',
];

export default async function consolePages() {
  process.env.SLUICE_TEST_BROWSER ??= provideChromium();
  await using browser = await launchBrowser();
  const sizes = [await measure(browser, USUAL), await measure(browser, LARGE)];
  const rowsOf = (heading, paths, kind) =>
    paths.map((path) => ({
      [heading]: path,
      ...Object.fromEntries(sizes.map((size) => [size.label, size[kind].get(path)])),
    }));
  const by = 'by connectors / tools / agents';
  printTable(`The admin API: median ms of ${RUNS}, ${by}`, rowsOf('GET /api/', LISTS, 'lists'));
  printTable(`From an address to its whole content: ms, ${by}`, rowsOf('Page', PAGES, 'pages'));
}

async function measure(browser, size) {
  await using stack = new AsyncDisposableStack();
  const organization = stack.use(await seededOrganization(size));
  const sluice = stack.use(await startSluice());
  await organization.applyTo(sluice);
  await spreadLoad(sluice, organization, stack)((calls) => calls < CALLS);
  return {
    label: organization.label,
    lists: await timeLists(sluice),
    pages: await timePages(stack.use(await openPage(browser, sluice)), sluice),
  };
}

async function timeLists({ admin }) {
  const lists = new Map();
  for (const path of LISTS)
    lists.set(path, median(await timeEach(RUNS, () => admin.get(`/api/${path}`))));
  return lists;
}

async function timePages(page, sluice) {
  await setUpOwner(page, sluice);
  await page.addInitScript(countFetches);
  const pages = new Map();
  // The first visit fills the browser's cache, and is timed again.
  for (const path of [PAGES[0], ...PAGES]) {
    await page.goto(path, { waitUntil: 'commit' });
    const shownAt = await page.waitForFunction(whenComplete);
    pages.set(path, await shownAt.jsonValue());
    if (page.faults.length > 0 || !page.url().endsWith(path))
      throw new Error(`${path} failed at ${page.url()}: ${page.faults.join()}`);
  }
  return pages;
}

function countFetches() {
  const fetch = window.fetch.bind(window);
  const reading = (window.reading = { open: 0 });
  window.fetch = (...request) => {
    reading.open++;
    return fetch(...request).finally(() => reading.open--);
  };
}

/** Runs at each frame. One request may lead to the next, so only a pause shows which was the last. */
function whenComplete() {
  const { reading } = window;
  const now = performance.now();
  const isShown = document.querySelector('main h1') && !document.querySelector('[aria-busy=true]');
  if (!isShown || reading.open > 0) reading.quietAt = undefined;
  else reading.quietAt ??= now;
  return now - reading.quietAt > 200 && reading.quietAt;
}
