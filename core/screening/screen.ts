import type { JsonObject } from '../json/value.ts';
import type { Budget } from '../rules/budget.ts';
import type { Phase } from '../rules/compile.ts';
import { type MessageKind, READERS } from '../rules/fields.ts';
import { inspect, type Verdict } from '../rules/inspect.ts';
import type { Level } from '../rules/rulebook.ts';
import type { Mask } from '../vault/mask.ts';

/** A message, and all that it must pass. */
export interface Screening {
  message: JsonObject;
  kind: MessageKind;
  phase: Phase;
  masks: Mask[];
  levels: Level[];
}

export interface Screened {
  /** What may go on; nothing, if it is blocked. */
  message?: JsonObject;
  verdict?: Pick<Verdict, 'rule' | 'action'>;
  /** Whether it is blocked because the rules could not read it in time. */
  isUnread?: boolean;
}

/** Masks first, so that no redaction can cut a secret into parts that the mask would miss. */
export function screen({ message, kind, masks, levels }: Screening, budget?: Budget): Screened {
  for (const mask of masks) message = mask.json(message);
  const verdict = levels.length > 0 ? inspect(message, READERS[kind], levels, budget) : undefined;
  return verdict ? { message: verdict.message, verdict } : { message };
}
