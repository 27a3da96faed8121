import { describe, expect, test } from 'vitest';
import { doorUrl, ERAS } from '../support/agent.ts';
import { sluiceForFile } from '../support/scene.ts';
import { startDriver } from './driver.ts';
import { SPARE_TOOL, startFixture } from './fixture.ts';
import { startKeyedDoor } from './keyed-door.ts';
import { requiredScenarios, REVISIONS, runRequired } from './suite.ts';

/** The suite's server misbehaves in these, or takes no call, so the driver may not get to its end. */
const MAY_STOP = [
  'json-schema-ref-no-deref',
  'auth/scope-retry-limit',
  'auth/resource-mismatch',
  'auth/iss-supported-missing',
  'auth/iss-wrong-issuer',
  'auth/iss-unexpected',
  'auth/iss-normalized',
  'auth/metadata-issuer-mismatch',
];

/** It answers before it is asked, and a legacy server has no fixed key for its question. */
const GUESSES_A_KEY = 'input-required-result-ignore-extra-params';

const sluice = await sluiceForFile();
const { admin } = sluice;

describe.each(REVISIONS)('the conformance suite of %s', { timeout: 300_000 }, (revision) => {
  test.each(ERAS)('passes the bridge to a %s server', async (era) => {
    let changes = 0;
    await using fixture = await startFixture(era, () =>
      admin.patch(`/api/connectors/${name}/tools/${SPARE_TOOL}`, {
        state: ++changes % 2 ? 'disabled' : 'approved',
      }),
    );
    const { name } = await admin.addConnector(fixture, { allows: ['sampling', 'roots'] });
    const { key } = await admin.addAgent([`connector:${name}`]);
    using door = await startKeyedDoor(doorUrl(sluice, name), key);

    const title = `Server conformance, ${revision}, ${era} upstream`;
    const { failures, warnings } = await runRequired(
      'server',
      revision,
      ['--url', door.url],
      title,
    );
    expect(failures).toEqual([]);
    expect(warnings.filter((each) => era === 'modern' || !each.startsWith(GUESSES_A_KEY))).toEqual(
      [],
    );
  });

  test("passes Sluice's own client", async () => {
    const required = requiredScenarios('client', revision);
    using driver = await startDriver(sluice, required);

    const title = `Client conformance, ${revision}`;
    const faults = await runRequired('client', revision, ['--command', driver.command], title);
    expect(faults).toEqual({ failures: [], warnings: [] });
    expect(Object.entries(driver.stopped).filter(([name]) => !MAY_STOP.includes(name))).toEqual([]);
  });
});
