// Set SLUICE_TEST_SCREENSHOTS=1 to leave pictures of each screen in test/screenshots.
import { AxeBuilder } from '@axe-core/playwright';
import { expect } from 'vitest';

const VIEWPORTS = { dark: { width: 375, height: 740 }, light: { width: 1280, height: 800 } };

/** Runs in the page. Only code may scroll sideways. */
function sidewaysScrollers() {
  const boxes = [...document.querySelectorAll('table')].map((table) => table.parentElement);
  return [document.documentElement, ...document.querySelectorAll('dialog[open]'), ...boxes]
    .filter((box) => box.scrollWidth > box.clientWidth)
    .map((box) => box.firstElementChild.ariaLabel ?? box.localName);
}

/** Runs in the page. @returns an element's text, as it is broken into lines */
export function linesOnScreen(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  const lines = new Map();
  while (texts.nextNode()) {
    for (const [index, character] of texts.currentNode.data.split('').entries()) {
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + 1);
      const { top } = [...range.getClientRects()].at(-1);
      lines.set(top, (lines.get(top) ?? '') + character);
    }
  }
  return [...lines.values()];
}

/** One in each scheme. The page is left in `scheme`. */
async function savePictures(page, name, scheme) {
  const file = `${name.replace(/\W+/g, '-').slice(0, 30)}-${page.viewportSize().width}`;
  for (const colorScheme of [scheme === 'dark' ? 'light' : 'dark', scheme]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `test/screenshots/${file}-${colorScheme}.png`, fullPage: true });
  }
}

/**
 * What is wrong with the page as it stands: in dark on a phone, and in light on a desktop. Axe,
 * which takes most of the time, runs in the schemes of `axeIn`.
 */
export async function faultsOnScreen(page, name, axeIn = ['dark', 'light']) {
  const faults = [];
  for (const [colorScheme, viewport] of Object.entries(VIEWPORTS)) {
    const note = (fault) => faults.push(`${name}, ${colorScheme}: ${fault}`);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await page.waitForFunction(
      () => document.querySelector('h1') && !document.querySelector('[aria-busy="true"]'),
    );
    if (axeIn.includes(colorScheme)) {
      const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
      for (const { id, nodes } of (await axe.analyze()).violations)
        note(`${id} at ${nodes[0].html}`);
    }
    for (const box of await page.evaluate(sidewaysScrollers)) note(`${box} scrolls sideways`);
    if (process.env.SLUICE_TEST_SCREENSHOTS) await savePictures(page, name, colorScheme);
  }
  return faults;
}

export async function expectSound(page, name) {
  expect(await faultsOnScreen(page, name)).toEqual([]);
}
