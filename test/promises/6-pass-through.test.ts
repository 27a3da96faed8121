// What policy does not change passes through unchanged.
import { describe, expect, test } from 'vitest';
import { doorUrl, ERAS, wireRequest } from '../support/agent.ts';
import { setScene, sluiceForFile } from '../support/scene.ts';
import { actionTool, readTool, textResult, UPSTREAM_KINDS } from '../support/upstream.ts';

const sluice = await sluiceForFile();

const AWKWARD = {
  ...JSON.parse('{"__proto__": {"own": true}}'),
  numbers: ['9007199254740993', '-18446744073709551615', '1.10', '1e400', '-0'].map((digits) =>
    JSON.rawJSON(digits),
  ),
  text: 'nul \0, line \u2028, lone \ud800, 👩‍👩‍👧, "quoted" \\',
  '$key.with.dots': [null, {}, []],
  rawJSON: '1',
};
const PARAMS = { arguments: AWKWARD, 'x-future': AWKWARD };
const RESULT = {
  content: [{ type: 'hologram', 'x-future': AWKWARD }],
  structuredContent: AWKWARD,
  _meta: { 'example.com/trace': AWKWARD },
  'x-future': AWKWARD,
};
const DEFINITION = {
  inputSchema: {
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    $defs: { id: { type: 'integer', maximum: JSON.rawJSON('9223372036854775807') } },
    properties: { id: { oneOf: [{ $ref: '#/$defs/id' }, { type: 'null' }], 'x-vendor': AWKWARD } },
  },
  outputSchema: { type: 'object', 'x-vendor': true },
  _meta: { 'example.com/ui': 1 },
  'x-future': AWKWARD,
};

/** An object's members as they stand on the wire. */
const members = (object) => JSON.stringify(object).slice(1, -1);

const PAIRINGS = ERAS.flatMap((era) => UPSTREAM_KINDS.map((kind) => [era, kind]));

describe.each(PAIRINGS)('between a %s agent and a %s server', (era, kind) => {
  test('definitions, arguments, results and errors keep every field and digit', async () => {
    const error = { code: -32099, message: 'No', data: AWKWARD };
    await using scene = await setScene(sluice, {
      era,
      kind,
      // With a secret to look for, the mask walks every value too.
      connector: { auth: 'token', token: 'a-token-that-is-never-echoed' },
      agent: { approval_wait_s: 30 },
      tools: [
        { name: 'look', annotations: { readOnlyHint: true }, ...DEFINITION, run: () => RESULT },
        actionTool('send', { run: () => RESULT }),
        readTool('fail', { run: () => Promise.reject(error) }),
      ],
    });
    const call = (name) =>
      scene.client.send('tools/call', { name, ...PARAMS, _meta: { traceparent: '00-ab' } });

    expect((await scene.mcp.send('tools/list')).text).toContain(members(DEFINITION));
    expect((await call('look')).text).toContain(members(RESULT));
    expect((await call('fail')).text).toContain(members(error));

    const paused = call('send');
    await expect.poll(scene.approvals).toHaveLength(1);
    const [{ id }] = await scene.approvals();
    const shown = await sluice.admin.request('GET', `/api/approvals/${id}`);
    expect(shown.text).toContain(members({ arguments: AWKWARD }));
    await sluice.admin.decide(id, 'approve');
    expect((await paused).text).toContain(members(RESULT));

    expect(scene.upstream.calls).toHaveLength(3);
    for (const { body, params } of scene.upstream.calls) {
      expect(body).toContain(members(PARAMS));
      expect(params._meta.traceparent).toBe('00-ab');
    }
  });

  test("progress arrives as it is sent, under the agent's own token and id", async () => {
    const heard = Promise.withResolvers();
    const update = { progress: 1, total: JSON.rawJSON('9007199254740993'), 'x-future': AWKWARD };
    const run = (_, { progress }) => {
      progress(update);
      return heard.promise.then(() => textResult('done'));
    };
    await using scene = await setScene(sluice, { kind, tools: [readTool('look', { run })] });
    const big = JSON.rawJSON('18446744073709551615');
    const response = await fetch(doorUrl(sluice, scene.name), {
      method: 'POST',
      ...wireRequest(scene.agent.key, era, big, 'tools/call', {
        name: 'look',
        _meta: { progressToken: big },
      }),
    });

    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      heard.resolve();
    }
    const [first, last] = text.trim().split('\n\n');
    expect(first).toContain(members({ ...update, progressToken: big }));
    expect(last).toContain(members({ id: big }));
  });
});
