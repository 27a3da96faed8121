import { hash } from 'node:crypto';

export const SEED = process.env.SLUICE_TEST_SEED ?? '20270102';

/** Each name has its own sequence, so that what one actor draws does not depend on the others. */
export function chanceFor(name) {
  let draws = 0;
  const fraction = () =>
    hash('sha256', `${SEED} ${name} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    oneIn: (count) => between(1, count) === 1,
    pick: (items) => items[between(0, items.length - 1)],
    shuffle: (items) =>
      items
        .map((item) => ({ item, place: fraction() }))
        .toSorted((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
