// A request that was unfinished in a backup may have run between the backup and its restore.
import type { Ending } from '../calls/ending.ts';
import type { Approval } from './model.ts';

export const MAY_HAVE_RUN =
  'This request was restored from a backup and may already have run. Check on the server before you approve it.';
const CAVEAT =
  'Sluice was restored from a backup meanwhile, and the call may have run before that.';

/** Keeps an ending from saying flatly that the tool was not called. */
export function withRestoreCaveat({ restoredAt }: Approval, ending: Ending): Ending {
  if (!restoredAt || ending.outcome !== 'rejected') return ending;
  const { result, error } = ending.answer;
  const content = [result?.content ?? [], { type: 'text', text: CAVEAT }].flat();
  return {
    ...ending,
    answer: error
      ? { error: { ...error, message: `${error.message} ${CAVEAT}` } }
      : { result: { ...result, content } },
    reason: `${ending.reason ?? ''} ${CAVEAT}`.trim(),
  };
}
