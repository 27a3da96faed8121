// What Sluice has to say for itself once a run has come to rest.
import { readFileSync } from 'node:fs';
import pLimit from 'p-limit';
import { approvalWorkflowId } from '../../workflows/names.ts';
import { searchable, withTemporal } from '../support/traces.ts';
import { until } from './patience.ts';

async function listAll(admin, path) {
  const items = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await admin.get(`${path}?limit=1000${cursor && `&cursor=${cursor}`}`);
    items.push(...page.items);
    cursor = page.next_cursor;
  }
  return items.toReversed();
}

/** Reading an approval can expire it, so this looks past the API: Sluice must get there unasked. */
function untilAtRest({ cluster, endedAt }) {
  return cluster.apis[0].withDatabase((database) =>
    until(
      'every approval and record to end, and to be rolled up',
      async () => {
        const has = (name, filter) => database.collection(name).findOne(filter);
        const open =
          (await has('approvals', { status: { $in: ['pending', 'approved'] } })) ??
          (await has('requests', { outcome: 'pending', errorCode: { $ne: 'approval_pending' } })) ??
          (await has('rollup_progress', { until: { $lt: endedAt } }));
        if (open) throw new Error(`Still open: ${JSON.stringify(open)}`);
        return true;
      },
      500,
    ),
  );
}

/** Each agent asks once more for every approval that it was told of. @returns the replies by id */
async function collectAll({ agents, attempts }) {
  const collected = new Map();
  await Promise.all(
    agents.map(async (agent) => {
      const own = attempts.filter((attempt) => attempt.agent === agent.name);
      for (const id of new Set(own.flatMap(({ reply }) => reply?.approvalId ?? []))) {
        const answer = async () => {
          const { reply } = await agent.collect(id, 5);
          return reply?.code !== 'gateway_unavailable' && reply;
        };
        collected.set(id, await until(`an answer about approval ${String(id)}`, answer));
      }
    }),
  );
  return collected;
}

export async function gatherEvidence(run) {
  const { admin } = run.cluster.apis[0];
  const restless = await untilAtRest(run).then(
    () => undefined,
    (error) => error,
  );
  const collected = await collectAll(run);
  const [records, approvals] = await Promise.all(
    ['/api/requests', '/api/approvals'].map((path) => listAll(admin, path)),
  );

  const attemptsOf = Map.groupBy(run.attempts, ({ agent }) => agent);
  const senderOf = ({ agent, at }) => {
    const time = Date.parse(at);
    return attemptsOf.get(agent).findLast(({ sentAt }) => sentAt <= time).id;
  };
  const recordsByAttempt = Map.groupBy(records, senderOf);
  const recordsOf = (attemptId) => recordsByAttempt.get(attemptId) ?? [];
  return { restless, collected, records, approvals, recordsOf };
}

/** @returns the history of every workflow as text, by its id and run */
export function allHistories({ cluster }, approvals) {
  return withTemporal(cluster.apis[0], async ({ workflow }) => {
    const listed = await Array.fromAsync(workflow.list());
    // The list may lag, and an approval's workflow is the one that matters most.
    const ids = new Set(listed.map(({ workflowId }) => workflowId));
    const unlisted = approvals.map(({ id }) => approvalWorkflowId(id)).filter((id) => !ids.has(id));
    const runs = [...listed, ...unlisted.map((workflowId) => ({ workflowId }))];
    const read = async ({ workflowId, runId }) => {
      const fetch = () => workflow.getHandle(workflowId, runId).fetchHistory();
      const history = await until(`the workflow ${workflowId}`, fetch);
      return [`history of ${workflowId} ${runId}`, searchable(history)];
    };
    return Object.fromEntries(await pLimit(4).map(runs, read));
  });
}

export function allLogs({ cluster: { replicas, replicaSet, temporal } }) {
  return Object.fromEntries([
    ...replicas.map(({ logFile, output }) => [logFile, output]),
    ...[...replicaSet.members, temporal].map(({ logFile }) => [
      logFile,
      readFileSync(logFile, 'utf8'),
    ]),
  ]);
}

/** MongoDB's own log of writes too, which has what was overwritten since. */
export function allStored({ cluster }) {
  return cluster.apis[0].withDatabase(async (database) => {
    const oplog = database.client.db('local').collection('oplog.rs');
    const read = async (collection) => {
      const documents = await collection.find({}, { raw: true }).toArray();
      return [collection.collectionName, Buffer.concat(documents).toString('latin1')];
    };
    return Object.fromEntries(
      await Promise.all([...(await database.collections()), oplog].map(read)),
    );
  });
}
