import type { CallRecord } from '../records/model.ts';
import { recordView } from '../records/view.ts';

/** The fields that a record has, as `sluice.agent`, `sluice.tokens.input` and so on. */
export function attributesOf(record: CallRecord): Record<string, string | number | boolean> {
  const { tokens, ...fields } = recordView(record);
  const named = [
    ...Object.entries(fields),
    ...Object.entries(tokens ?? {}).map(([part, value]) => [`tokens.${part}`, value] as const),
  ];
  return Object.fromEntries(
    named.flatMap(([name, value]) => (value === null ? [] : [[`sluice.${name}`, value]])),
  );
}
