import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { isLeftToConsole } from '../../core/config/console-entries.ts';
import { readOrganizationFile } from '../../core/config/file.ts';
import { jsonSchema } from '../../core/config/schema.ts';
import { writeYaml } from '../../core/config/write-yaml.ts';
import { readYaml } from '../../core/config/yaml.ts';
import { Problem } from '../../core/problem.ts';
import { saveFile } from '../support/config.ts';
import { runSluice } from '../support/sluice.ts';

const HASH = `sha256:${'a'.repeat(64)}`;
const SECRET = 'sk-live-51Hx9TopSecret';
const document = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');
const MANUAL_EXAMPLE = /```yaml\n(.*?)```/s.exec(document('configuration.md'))[1];

const read = (contents, env) => readOrganizationFile(saveFile(contents), env);
const withoutPath = (line) => line.replace(/^.*\.yaml:(\d+):\d+: \w+: /, '$1 ');
/** Each as its line number and message. */
const errorsOf = (contents, env) =>
  read(contents, env).then(
    () => [],
    (error) => error.errors?.map(withoutPath) ?? Promise.reject(error),
  );
const warningsOf = async (contents) => (await read(contents)).findings.warnings.map(withoutPath);

// Each of these puts its argument on line 4.
const connector = (line) =>
  `connectors:\n  - id: crm\n    url: http://127.0.0.1/mcp\n    ${line}\n`;
const headers = (map) => connector(`headers: ${map}`);
const tool = (fields) => connector(`tools: [{ name: t, schemaHash: "${HASH}", ${fields} }]`);
const rule = (fields) => connector(`rules: [{ id: r, action: block, ${fields} }]`);
const agent = (fields) => `teams:\n  - id: t\nagents:\n  - { name: a, ${fields} }\n`;
const entry = (fields) => `\n\nconnectors:\n  - { id: crm, ${fields} }\n`;
const manyHeaders = Array.from({ length: 33 }, (_, index) => `H${index}: { value: x }`).join(', ');

describe('an error names its line and its fix', () => {
  test.each(
    [
      [headers('{}'), /header map is empty; add/],
      [headers('{ X-A: { value: a }, x-a: { value: b } }'), /x-a is a duplicate of X-A/],
      [headers('{ Host: { value: a } }'), /Host is reserved/],
      [headers('{ X-A: { value: a, secret: env/A } }'), /both value and secret; keep one/],
      [headers('{ X-A: {} }'), /neither value nor secret/],
      [headers(`{ X-A: { value: "${SECRET}\\nb" } }`), /unsupported character/],
      [headers(`{ X-A: { value: ${SECRET.repeat(500)} } }`), /size limit of 8 KiB/],
      [headers(`{ ${manyHeaders} }`), /at most 32 headers/],
      [headers('{ X-A: { value: [a] } }'), /"value" must be text; put it in quotes/],
      [headers('{ X-A: { vaule: a } }'), /Unknown key "vaule". Did you mean "value"\?/],
      [headers(`{ X-A: { secret: ${SECRET} } }`), /Write env\/NAME or secret:\/\/name/],
      [headers(`{ X-A: Bearer ${SECRET} }`), /must be a map of keys \(value, secret\)/],
      [headers(`{ X-A: { value: a, Bearer ${SECRET} } }`), /^4 Unknown key\. /],
      [headers(`{ "X-A: ${SECRET}": { value: a } }`), /header name has an unsupported character/],
      [headers(`{ X-A: { value: !${SECRET} a } }`), /Tags that start with !/],
      [headers(`{ X-A: { value: *${SECRET} } }`), /No anchor of this name/],
      [connector('timeout_seconds: 5'), /Did you mean "timeoutSeconds"\?/],
      [connector('enabled: no'), /must be true or false/],
      [connector('timeoutSeconds: 0'), /must be more than 0/],
      [connector('url: http://127.0.0.1/other'), /duplicate of the one on line 3/],
      [connector('scope: personal'), /must be organization or team/],
      [connector('scope: team'), /no team is named/],
      [connector('team: ghosts'), /no team "ghosts" in this file/],
      [connector('urlSecrets: { key: { secret: env/A } }'), /not used; put \{key\} in the url/],
      [entry('enabled: true'), /needs a url, or stdio/],
      [entry('ulr: http://127.0.0.1'), /Did you mean "url"\?/],
      [entry(`url: "ftp://a:${SECRET}@example.com"`), /starts with https/],
      [entry('url: "https://example.com/{key}"'), /add key: .* to urlSecrets/],
      [entry('url: http://a, token: { secret: env/A }, oauth: {}'), /token and oauth each set/],
      [entry('stdio: { runner: npx, package: server }'), /not pinned/],
      [entry('url: http://a, stdio: { runner: npx, package: a@1.0.0 }'), /this one has stdio/],
      [tool('approval: none'), /"classification" is missing. Add it: data, decision or action/],
      [tool('clasification: data'), /Did you mean "classification"\?/],
      [tool('classification: data, actionType: deletes'), /does not go with/],
      [tool('classification: data, costPerCallMicros: 0.5'), /whole number/],
      [tool('classification: data, costPerCallMicros: -1'), /at least 0/],
      [rule('match: { regex: "(?<=id=)[0-9]+" }'), /Rule r has an invalid regex/],
      [rule('match: { regex: "\\d+" }'), /Double it, or use single quotes/],
      [rule('match: { regexp: a }'), /Did you mean "regex"\?/],
      [rule('applies: results, argument: q, match: { regex: a }'), /results only/],
      [
        `rules: [{ id: r, action: block, match: { regex: a } }]\n${entry('url: http://a, rules: [{ id: r, action: detect, match: { secrets: true } }]').slice(1)}`,
        /Rule r has a duplicate id/,
      ],
      [agent(`team: t, key: { secret: ${SECRET} }`), /never the key itself/],
      [agent('team: t, key: { secret: env/A }, policy: [*]'), /write "\*" in quotes/],
      [agent('team: t, key: { secret: env/A }, policy: [crm]'), /connector:<connector>/],
      [agent('team: t, key: { secret: env/A }, authority: { delete: deny }'), /mean "deletes"/],
      ['\n\nteams:\n\t- id: t\n', /Use spaces/],
      ['\n\nteams:\n  - id:\u00A0t\n    name: T\n', /no-break space/],
      ['\n\n\n```yaml\nteams: []\n```\n', /code fence/],
      ['\n\nteams: []\n---\nagents: []\n', /second document/],
    ].map(([text, message]) => [String(message), text, message]),
  )('%s', async (_, text, message) => {
    const errors = await errorsOf(text);
    expect(errors).toEqual([expect.stringMatching(/^4 /)]);
    expect(errors[0]).toMatch(message);
    expect(errors[0]).not.toContain('TopSecret');
  });

  test('a missing or unfit variable is told with the other errors', async () => {
    const text = `${agent('team: t, key: { secret: env/KEY }')}${headers('{ X-A: { secret: env/A } }')}capture: 1\n`;
    expect(await errorsOf(text, { KEY: 'short', A: ' ' })).toEqual([
      expect.stringMatching(/^4 env\/KEY is not fit to be a key/),
      expect.stringMatching(/^8 env\/A is missing; set the variable A/),
      expect.stringMatching(/^9 "capture" must be true or false/),
    ]);
  });

  test('an empty file is refused, since it would remove everything', async () => {
    expect(await errorsOf('# nothing\n')).toEqual([expect.stringContaining('write {}')]);
    expect(await errorsOf('{}')).toEqual([]);
  });

  test('whatever is put anywhere in a file, the answer is a verdict and not a crash', async () => {
    const pathsIn = (value) =>
      value instanceof Object
        ? Object.keys(value).flatMap((key) => [
            [key],
            ...pathsIn(value[key]).map((path) => [key, ...path]),
          ])
        : [];
    const anything = fc.oneof(fc.constant(undefined), fc.jsonValue({ maxDepth: 1 }));
    const edit = fc.tuple(fc.constantFrom(...pathsIn(parse(MANUAL_EXAMPLE))), anything);
    const property = fc.asyncProperty(fc.array(edit, { maxLength: 4 }), async (edits) => {
      const file = parse(MANUAL_EXAMPLE);
      for (const [path, value] of edits) {
        const parent = path.slice(0, -1).reduce((held, key) => held?.[key], file);
        if (parent instanceof Object) parent[path.at(-1)] = value;
      }
      for (const error of await errorsOf(file)) expect(error).toMatch(/^\d+ \S/);
    });
    await fc.assert(property, { numRuns: 300 });
  });
});

describe('config:check', () => {
  test('tells errors of shape and of meaning in one run, and exits with 1', async () => {
    const path = saveFile(`${connector('enabeld: true')}    headers: {}
    tools:
      - { name: t, classification: datum, schemaHash: "${HASH}" }
      - { name: t, classification: data, schemaHash: abc }
agents:
  - { name: a, team: ghosts, key: { secret: env/A } }
`);
    const { code, stderr } = await runSluice(['config:check', path]);
    expect(code).toBe(1);
    expect(stderr.match(/^.*:\d+(?=:\d+: error)/gm)).toEqual(
      [4, 5, 7, 8, 8, 10].map((line) => `${path}:${line}`),
    );
    expect(stderr).toContain('has 6 errors');
  });

  test('exits with 0 on warnings, and needs no secret', async () => {
    const text = `${tool('classification: action, approval: none, autoExecute: true')}    token: { secret: env/UNSET }\n`;
    const { code, stdout } = await runSluice(['config:check', saveFile(text)]);
    expect(code).toBe(0);
    expect(stdout).toContain('Secrets were not resolved');
    expect(stdout).toContain(
      ":4:13: warning: Action tool crm/t is marked autoExecute and needs no approval; the gateway loop will run it without a person's approval.",
    );
  });
});

describe('warnings', () => {
  test.each(
    [
      [
        tool('classification: data').replace('name: t', `name: ${'t'.repeat(60)}`),
        /shown to agents as crm__t+_[0-9a-f]{8}/,
      ],
      [headers('{ X-A: { value: env/A } }'), /sent as it is written/],
      [headers(`{ Authorization: { value: ${SECRET} } }`), /has its secret in the file/],
      [entry(`url: "http://127.0.0.1/mcp?api_key=${SECRET}"`), /url seems to hold a secret/],
      [
        agent('team: t, key: { secret: env/A }, policy: ["tool:crm/x"]'),
        /tool:crm\/x is not declared/,
      ],
      ['toolSets: [{ id: s, tools: [crm/x] }]', /tool:crm\/x is not declared/],
      [`${connector('team: t')}teams: [{ id: t }]`, /Add connector:crm to its allowance/],
      [
        `${tool('classification: data')}teams: [{ id: t, allowance: ["connector:crm"], spendCap: { micros: 1, per: day } }]`,
        /refused 1 tool with no price \(crm\/t\)/,
      ],
    ].map(([text, message]) => [String(message), text, message]),
  )('%s', async (_, text, message) => {
    const warnings = await warningsOf(text);
    expect(warnings).toEqual([expect.stringMatching(message)]);
    expect(warnings[0]).not.toContain('TopSecret');
  });

  test('a model with no price under a spend cap', async () => {
    const text = `models: [{ id: small, baseUrl: "https://models.example.com/v1", upstreamModel: a }]
teams: [{ id: ops, allowance: ["model:small"], spendCap: { micros: 1, per: day } }]\n`;
    expect(await warningsOf(text)).toEqual([expect.stringContaining('Model small has no price')]);
  });

  test('an action that still waits for a person may be autoExecute', async () => {
    expect(await warningsOf(tool('classification: action, autoExecute: true'))).toEqual([]);
  });
});

describe('a file as people save it', () => {
  test.each([
    ['a BOM', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['document marks', (text) => `---\n${text}---\n`],
    ['JSON', (text) => JSON.stringify(parse(text), null, '\t')],
    ['another indentation', (text) => stringify(parse(text), { indent: 4, indentSeq: false })],
  ])('reads the same with %s', async (_, resave) => {
    const { declared } = await read(MANUAL_EXAMPLE);
    expect((await read(resave(MANUAL_EXAMPLE))).declared).toEqual(declared);
  });

  test.each(['8080', '1.10', '007', '0x1F', '1e3', 'True', '12345678901234567890123'])(
    'reads %s the same without quotes, wherever text belongs',
    async (text) => {
      const file = (value) => `
x-shared: &shared { value: ${value} }
rules: [{ id: ${value}, action: block, argument: a, match: { allow: [${value}] } }]
connectors:
  - { id: a, url: "http://127.0.0.1/mcp", headers: { X-A: *shared }, timeoutSeconds: 5 }
  - { id: b, stdio: { runner: npx, package: b@1.0.0, args: [--port, ${value}], env: { A: { <<: *shared } } } }
teams: [{ id: t, name: ${value} }]
`;
      expect((await read(file(text))).declared).toEqual((await read(file(`"${text}"`))).declared);
    },
  );

  test('reads the same with anchors and merge keys, however many', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `t${index}`);
    const file = (fields) =>
      connector(
        `tools:\n${names.map((name) => `      - { ${fields}, name: ${name} }\n`).join('')}`,
      );
    const anchors = `x-a: &a { name: lost, classification: data }\nx-b: &b { classification: action, schemaHash: "${HASH}" }\n`;
    const plain = await read(file(`classification: data, schemaHash: "${HASH}"`));
    expect((await read(anchors + file('<<: [*a, *b]'))).declared).toEqual(plain.declared);
    expect(await errorsOf(anchors.replace('data', 'datum') + file('<<: [*a, *b]'))).toEqual([
      '1 "classification" must be data, decision or action.',
    ]);
  });

  test('what Sluice writes reads back exactly, with nothing invisible in it', async () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string(),
      fc.constantFrom('null', '1e3', '<<', '*', 'a\u200Bb', ' a\n'),
    );
    await fc.assert(
      fc.property(text, (name) => {
        const value = { tools: [{ name, env: { A: { value: name } } }] };
        const yaml = writeYaml(value);
        expect(yaml).not.toMatch(/(?!\n)\p{C}/u);
        expect(readYaml('export', yaml).data).toEqual(value);
      }),
      { numRuns: 500 },
    );
  });
});

describe('limits', () => {
  const laughs = Array.from({ length: 30 }, (_, level) =>
    level === 0 ? 'x-0: &a0 [ha, ha]' : `x-${level}: &a${level} [${`*a${level - 1}, `.repeat(9)}]`,
  );

  test.each([
    ['over 8 MiB', `# ${'x'.repeat(8 * 1024 * 1024)}\n{}`, /over the limit of 8 MiB/],
    ['not UTF-8', Buffer.from('\uFEFFteams: []', 'utf16le'), /save it as UTF-8/],
    ['runaway aliases', laughs.join('\n'), /aliases written out/],
    ['an alias inside its own anchor', 'x-a: &a [*a]', /No anchor of this name ends above/],
    ['deep nesting', `x-a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /nested too deeply/],
  ])('a file is refused: %s', async (_, contents, message) => {
    const refusal = await read(contents).catch((error) => error);
    expect(refusal).toBeInstanceOf(Problem);
    expect(refusal.errors?.join() ?? refusal.message).toMatch(message);
  });
});

describe('the JSON Schema', () => {
  test('in docs is current; `sluice config:schema` writes it', () => {
    expect(JSON.parse(document('organization.schema.json'))).toEqual(jsonSchema());
  });

  test("accepts the manual's example and an anchor's key, and refuses an unknown key", async () => {
    const validate = new Ajv().compile(jsonSchema());
    expect(validate({ ...parse(MANUAL_EXAMPLE), 'x-defaults': {} })).toBe(true);
    expect(validate(parse(connector('enabeld: true')))).toBe(false);
    expect(await warningsOf(MANUAL_EXAMPLE)).toEqual([]);
  });
});

// A new default in the schema would change the digests, and old exports would then take over.
test('an export that people already keep still leaves its entries to the console', async () => {
  const { declared } = await read(`
connectors:
  - id: byhand
    leftToConsole: cc97f36899b7
    url: http://127.0.0.1:33809/mcp
    token: { secret: secret://byhand.token }
    tools:
      - name: create-ticket
        classification: action
        schemaHash: sha256:560ae0267a5cffcb25b0947cad6b2f6dc3475433a05f1c36596729a6c133055b
      - name: lookup-customer
        classification: data
        schemaHash: sha256:d1c4e7542b9bdd9f5eb3e5981257fc994fe500a22a24101964ccb9454b085ecd
teams:
  - { id: team-2, leftToConsole: c68b2b5c9a2c, name: Team, allowance: ["connector:byhand"] }
agents:
  - name: agent-3
    leftToConsole: c220e0259183
    team: team-2
    key: { stored: true }
    policy: ["*"]
    approvalWaitSeconds: 0
`);
  const entries = [...declared.connectors, ...declared.teams, ...declared.agents];
  expect(entries.map(isLeftToConsole)).toEqual([true, true, true]);
});
