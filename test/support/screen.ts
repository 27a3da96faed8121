// Set SLUICE_TEST_SCREENSHOTS=1 to leave a picture of each screen in test/screenshots.
import { AxeBuilder } from '@axe-core/playwright';
import { expect } from 'vitest';

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 740 };

/** What is wrong with the page as it stands: in light on a desktop, and in dark on a phone. */
export async function faultsOnScreen(page, name) {
  const faults = [];
  for (const [colorScheme, viewport] of Object.entries({ dark: PHONE, light: DESKTOP })) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await page.waitForFunction(
      () => document.querySelector('h1') && !document.querySelector('[aria-busy="true"]'),
    );
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    faults.push(
      ...violations.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`),
    );
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      faults.push(`${name}, ${colorScheme}: wider than the screen`);
    if (process.env.SLUICE_TEST_SCREENSHOTS) {
      await page.screenshot({
        path: `test/screenshots/${colorScheme}-${name.replace(/\W+/g, '-').slice(0, 30)}.png`,
        fullPage: true,
      });
    }
  }
  return faults;
}

export async function expectSound(page, name) {
  expect(await faultsOnScreen(page, name)).toEqual([]);
}
