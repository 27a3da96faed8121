import { Client, Connection } from '@temporalio/client';

const inUse = [];
const connect = () => Connection.connect({ address: process.env.SLUICE_TEST_TEMPORAL_ADDRESS });

export async function addNamespace(namespace) {
  const connection = await connect();
  await connection.workflowService.registerNamespace({
    namespace,
    workflowExecutionRetentionPeriod: { seconds: 86_400 },
  });
  await connection.close();
  inUse.push(namespace);
}

/** Schedules that nobody works for any more would keep the shared Temporal busy. */
export async function endSchedules() {
  if (inUse.length === 0) return;
  const connection = await connect();
  for (const namespace of inUse.splice(0)) {
    const { schedule } = new Client({ connection, namespace });
    for await (const { scheduleId } of schedule.list())
      await schedule
        .getHandle(scheduleId)
        .delete()
        // The list lags, and may name one that is gone.
        .catch(() => {});
  }
  await connection.close();
}
