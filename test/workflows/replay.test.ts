// A workflow that is running when Sluice is upgraded must go on under the new code.
import { readdirSync, readFileSync } from 'node:fs';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { WORKFLOW_BUNDLE } from '../../cli/temporal/workflow-bundle.ts';

const FOLDER = new URL('histories/', import.meta.url);
const options = { workflowBundle: { codePath: WORKFLOW_BUNDLE } };
const textOf = (file) => readFileSync(new URL(file, FOLDER), 'utf8');

Runtime.install({
  logger: new DefaultLogger('ERROR', () => {}),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});

test.each(readdirSync(FOLDER))('%s replays', async (file) => {
  await expect(Worker.runReplayHistory(options, JSON.parse(textOf(file)))).resolves.toBeUndefined();
});

test('a history that the code would not have made does not replay', async () => {
  const history = JSON.parse(textOf('approval-executed.json').replaceAll('advanceApproval', 'x'));
  await expect(Worker.runReplayHistory(options, history)).rejects.toThrow(/determinism/i);
});
