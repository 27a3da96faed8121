// What a run must have seen for its checks to mean anything. A slow machine runs until it has.
import { ERAS } from '../support/agent.ts';
import { UPSTREAM_KINDS } from '../support/upstream.ts';
import { WAIT_TOOL } from './agents.ts';
import { needsApproval, TOOLS } from './vendors.ts';

const LEAST = 3;

export const hasSucceeded = ({ reply }) => reply?.result !== undefined && !reply.result.isError;

/** How often each thing happened. */
export function workDone({ attempts, vendors, faults, people }) {
  const answered = (code) => attempts.filter(({ reply }) => reply?.code === code);
  const succeeded = (fits) => attempts.filter((each) => hasSucceeded(each) && fits(each));
  const ran = (fits) => vendors.runs.filter(fits);
  const healedAt = faults.at(-1).healedAt;
  const asks = attempts.filter(({ tool }) => tool !== WAIT_TOOL && needsApproval(tool));
  const pending = asks.filter(({ reply }) => reply?.code === 'approval_pending');

  const work = {
    ...Object.fromEntries([
      ...Object.keys(TOOLS).map((tool) => [`${tool} ran`, ran((run) => run.tool === tool)]),
      ...UPSTREAM_KINDS.map((kind) => [
        `succeeded on a ${kind} server`,
        succeeded(({ connector }) => connector === kind),
      ]),
      ...ERAS.flatMap((era) =>
        ['bridge', '/mcp'].map((door) => [
          `succeeded from a ${era} client on ${door}`,
          succeeded((each) => each.era === era && (each.bridge ? 'bridge' : '/mcp') === door),
        ]),
      ),
    ]),
    'collected by id': succeeded(({ tool }) => tool === WAIT_TOOL),
    'collected by the call itself': asks.filter(hasSucceeded),
    'joined an open request': Map.groupBy(pending, ({ reply }) => reply.approvalId)
      .values()
      .flatMap((same) => same.slice(1))
      .toArray(),
    denied: answered('approval_denied'),
    'left to expire': pending.filter((each) => each.arguments.fate === 'leave'),
    'decided too late': people.decisions.filter(({ status }) => status === 409),
    'refused at the cap': answered('spend_cap_exceeded'),
    'ran approved after the last fault': ran(
      ({ tool, at }) => needsApproval(tool) && at > healedAt,
    ),
    'ran priced after the last fault': ran(({ tool, at }) => tool === 'buy' && at > healedAt),
  };
  return Object.entries(work).map(([what, times]) => ({ what, times: times.length }));
}

export const lackingWork = (run) => workDone(run).filter(({ times }) => times < LEAST);
