import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Draft } from '../../core/organization/draft.ts';
import { connectorName } from '../../core/organization/names.ts';
import { Snapshot } from '../../core/organization/snapshot.ts';
import { withTools } from '../../core/tools/reconcile.ts';

// Small alphabets and long shared beginnings, so that names do try to collide.
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 });
const connector = textOf('a', 'a'.repeat(13), '_', '-').filter(
  (name) => connectorName.safeParse(name).success,
);
const names = fc.uniqueArray(textOf('a', '_', '.', ':', 'é', '😀', 'a'.repeat(30)));

function publicNames(id, tools) {
  const chosen = withTools(new Draft(new Snapshot()), id, tools);
  return new Map(chosen.map((tool) => [tool.name, tool.publicName]));
}

test('public names are short, plain and distinct over all connectors', async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(connector), names, (connectors, tools) => {
      const all = connectors.flatMap((id) => [...publicNames(id, tools).values()]);
      expect(all.filter((name) => !/^[A-Za-z0-9_-]{1,64}$/.test(name))).toEqual([]);
      expect(new Set(all).size).toBe(connectors.length * tools.length);
    }),
  );
});

test("a public name depends on neither the list's order nor its other tools", async () => {
  await fc.assert(
    fc.property(connector, names, (id, tools) => {
      for (const [name, publicName] of publicNames(id, tools.toReversed()))
        expect(publicNames(id, [name]).get(name)).toBe(publicName);
    }),
  );
});

test("a tool that is named like another's public name gets a different one", () => {
  const mimic = publicNames('crm', ['a.b']).get('a.b').slice('crm__'.length);
  expect(new Set(publicNames('crm', ['a.b', mimic]).values()).size).toBe(2);
});
