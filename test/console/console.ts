import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { launchBrowser, openPage, setUpOwner } from '../support/browser.ts';
import { startSluice } from '../support/sluice.ts';
import { startUpstream } from '../support/upstream.ts';

/**
 * One Sluice and one signed-in page for a test file, handed to `ready`. Any test in which the page
 * had a fault fails. @returns ways to fill that Sluice
 */
export function useConsole(ready, options) {
  const stack = new AsyncDisposableStack();
  let sluice, page;

  beforeAll(async () => {
    sluice = stack.use(await startSluice(options));
    const browser = stack.use(await launchBrowser());
    page = await openPage(browser, sluice);
    await setUpOwner(page, sluice);
    ready({ sluice, admin: sluice.admin, browser, page });
  });
  afterEach(() => expect(page.faults.splice(0)).toEqual([]));
  afterAll(() => stack.disposeAsync());

  const serve = async (options) => stack.use(await startUpstream(options));
  return {
    serve,

    /** A connector with these tools, and an agent that may call them all. */
    connect: async (options, agentFields) => {
      const upstream = await serve(options);
      const { name } = await sluice.admin.addConnector(upstream);
      const agent = await sluice.admin.addAgent([`connector:${name}`], agentFields);
      const client = wireClient(sluice, agent.key);
      return {
        upstream,
        name,
        agent,
        client,
        call: (tool, args) => client.call(`${name}__${tool}`, args),
      };
    },
  };
}
