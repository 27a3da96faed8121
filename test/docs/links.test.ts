import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, pathOf } from './manual.ts';

const linksOf = (page) =>
  [...PAGES[page].matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([, to, anchor]) => ({
    file: to ? join(dirname(page), to) : page,
    anchor,
  }));

const anchorsOf = (page) =>
  [...PAGES[page].matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link leads to a file, and to a heading that it has', () => {
  const broken = Object.keys(PAGES).flatMap((page) =>
    linksOf(page)
      .filter(({ file, anchor }) =>
        anchor ? !PAGES[file] || !anchorsOf(file).includes(anchor) : !existsSync(pathOf(file)),
      )
      .map(({ file, anchor = '' }) => `${page} → ${file}#${anchor}`),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  const linked = new Set(['README.md', ...linksOf('README.md').map(({ file }) => file)]);
  expect(Object.keys(PAGES).filter((page) => !linked.has(page))).toEqual([]);
});

test('every file of the project that a page names is there', () => {
  const folders = 'activities|api|cli|console|core|deploy|runner|test|workflows';
  const path = new RegExp(`\`((?:${folders})/[\\w./-]*)\``, 'g');
  const named = Object.values(PAGES).flatMap((page) => [...page.matchAll(path)]);
  expect(named.length).toBeGreaterThan(10);
  expect(named.map(([, file]) => file).filter((file) => !existsSync(pathOf(file)))).toEqual([]);
});
