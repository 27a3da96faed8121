import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ruleFaults } from '../../core/rules/check.ts';
import { WINDOW_BYTES } from '../../core/rules/search.ts';
import { onArguments, onResult, onText, rule } from './engine.ts';

describe('secrets', () => {
  const rules = [rule('s', 'redact', { secrets: true })];
  const body = (length) => 'A1B2C3D4'.repeat(12).slice(0, length);
  const pem = (label, inside) => `-----BEGIN ${label}-----\n${inside}\n-----END ${label}-----`;

  test.each([
    `AKIA${body(16)}`,
    `ghp_${body(36)}`,
    `github_pat_${body(22)}_${body(59)}`,
    `xoxb-1234-5678-${body(24)}`,
    `AIza${body(35)}`,
    `sk_live_${body(24)}`,
    `Bearer ${body(20)}.${body(9)}==`,
    pem('RSA PRIVATE KEY', body(64)),
    pem('PRIVATE KEY', body(64)),
  ])('finds shape %#', (secret) => {
    expect(onText(rules, `see ${secret} here`).text).toBe('see [redacted:s] here');
  });

  test.each([
    'password=§',
    'DB_PASSWORD = "§"',
    "client_secret: '§'",
    'api-key: §',
    '{"accessToken":"§","next":1}',
    String.raw`{"body":"{\"api_key\": \"§\"}"}`,
    'AWS_SECRET_ACCESS_KEY=§\nREGION=eu',
    'token: ok, token=§',
    'next_token=abc123456&password=§',
  ])('finds the value in %s, and keeps what is around it', (template) => {
    for (const value of ['hunter2', 'p@ss,w0rd&é!', 'abcdefghijklmnopqrst']) {
      expect(onText(rules, template.replace('§', value)).text).toBe(
        template.replace('§', '[redacted:s]'),
      );
    }
  });

  test.each([
    'The secret: patience. Reset your password: click the link.',
    'The bearer responsibilities pass on. Use Bearer authentication.',
    'Enter a password:\nUsername1',
    '{"token":null,"max_tokens":4096,"token_type":"bearer","secret":false,"password":""}',
    '{"password": {"type": "string"}, "token": "running", "api_key": "required"}',
    '{"nextPageToken":"CiAKGjBpNDd2Nmp2","password":"Must have 8 characters"}',
    'const token = getToken(); password = self.password; secret: process.env.SECRET',
    'API_KEY=${API_KEY} TOKEN=$GITHUB_TOKEN password=******** api_key=<your-key>',
    'password=[redacted:s]',
    '{"API_KEY": "{api_key}"}',
    pem('PUBLIC KEY', body(64)),
  ])('passes %s', (text) => {
    expect(onText(rules, text).action).toBeUndefined();
  });

  test('finds a member of structured content as it finds the same JSON in text', () => {
    const data = { user: { password: 'hunter2', name: 'hunter2' }, page_token: 'abc123456' };
    const { result } = onResult(rules, {
      content: [{ type: 'text', text: JSON.stringify(data) }],
      structuredContent: data,
    });
    expect(result.structuredContent.user).toEqual({ password: '[redacted:s]', name: 'hunter2' });
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
  });

  test('is exact on long text, wherever a window cuts a key or an assignment', () => {
    const tail = ` ${'y'.repeat(WINDOW_BYTES)}`;
    const long = WINDOW_BYTES * 0.8;
    const padded = `password${' '.repeat(long)}= `;
    for (const head of [10, WINDOW_BYTES * 0.4, WINDOW_BYTES - 9].map((n) => ' '.repeat(n))) {
      const around = (middle) => onText(rules, head + middle + tail).text.slice(head.length);
      expect(around(pem('PRIVATE KEY', 'k'.repeat(long))) === `[redacted:s]${tail}`).toBe(true);
      expect(around(`${padded}hunter2`) === `${padded}[redacted:s]${tail}`).toBe(true);
    }
  });

  test('fails closed on a key or an assignment longer than a window', () => {
    const gap = ' '.repeat(WINDOW_BYTES);
    expect(onText(rules, `a ${pem('PRIVATE KEY', gap)} b`).text).toBe('a [redacted:s]');
    expect(onText(rules, `a token=${gap}hunter2 b`).text).toBe('a [redacted:s]');
  });
});

test.each([
  [String.raw`\d`, '٣', '3'],
  [String.raw`\w`, 'é', 'e'],
  [String.raw`\s`, '\u00A0', ' '],
  [String.raw`é\b`, 'é ', 'éa'],
])('%s goes by ASCII alone', (regex, passed, blocked) => {
  const actionOn = (text) => onText([rule('r', 'block', { regex })], text).action;
  expect([passed, blocked].map(actionOn)).toEqual([undefined, 'block']);
});

describe('maxLength', () => {
  test('cuts to the limit in whole characters, and marks the cut', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: 'binary' }), fc.nat(12), (text, maxLength) => {
        const characters = Array.from(text);
        expect(onText([rule('max', 'redact', { maxLength })], text).text).toBe(
          characters.length > maxLength
            ? `${characters.slice(0, maxLength).join('')}…[truncated:max]`
            : text,
        );
      }),
    );
  });

  test('does not leave the front half of what another rule redacts', () => {
    const rules = [
      rule('max', 'redact', { maxLength: 10 }),
      rule('card', 'redact', { regex: '[0-9]{16}' }),
    ];
    expect(onText(rules, 'card 4111111111111111 ok').text).toBe(
      'card [redacted:card]…[truncated:max]',
    );
  });

  test('does not measure keys, addresses or media', () => {
    const result = {
      content: [
        { type: 'image', mimeType: 'image/png', data: 'AAAAAAAA' },
        { type: 'resource_link', uri: 'file:///report', name: 'report' },
      ],
      structuredContent: { description: 'ok' },
    };
    expect(onResult([rule('max', 'block', { maxLength: 3 })], result).action).toBeUndefined();
  });
});

describe('allow and argument', () => {
  const regions = [rule('region', 'redact', { allow: ['eu', '7'] }, { argument: 'region' })];

  test.each([['eu'], [7], [['eu', 7]]])('accepts %j', (region) => {
    expect(onArguments(regions, { region, other: 'us' }).action).toBeUndefined();
  });

  test.each([['us'], ['EU'], [''], [8], [true], [null], [[]], [['eu', 'us']], [{ $ne: 'eu' }]])(
    'replaces the whole of %j',
    (region) => {
      expect(onArguments(regions, { region }).args).toEqual({ region: '[redacted:region]' });
    },
  );

  test('an absent argument does not match, nor does a nested one of the same name', () => {
    expect(onArguments(regions, { filter: { region: 'us' } }).action).toBeUndefined();
  });

  test.each(['Region', 'REGION', 'region\0'])(
    'covers %j, which a server may read as it',
    (name) => {
      expect(onArguments(regions, { region: 'eu', [name]: 'us' }).args).toEqual({
        region: 'eu',
        [name]: '[redacted:region]',
      });
    },
  );

  test('without an argument, allow holds every string to the list, and leaves results alone', () => {
    const rules = [rule('only', 'redact', { allow: ['eu'] })];
    expect(onArguments(rules, { a: 'eu', b: ['us'], c: 1 }).args).toEqual({
      a: 'eu',
      b: ['[redacted:only]'],
      c: 1,
    });
    expect(onText(rules, 'us').action).toBeUndefined();
  });

  test.each([[4111], [JSON.rawJSON('41119007199254740993')], [['x4111']], [{ 4111: 1 }]])(
    'a regex on an argument sees into %j',
    (id) => {
      const rules = [rule('r', 'block', { regex: '4111' }, { argument: 'id' })];
      expect(onArguments(rules, { id }).action).toBe('block');
      expect(onArguments(rules, { other: id }).action).toBeUndefined();
    },
  );

  test('a member named __proto__ is redacted like any other', () => {
    const args = JSON.parse('{"__proto__":"abc"}');
    const redacted = onArguments([rule('r', 'redact', { regex: 'b' })], args).args;
    expect(JSON.stringify(redacted)).toBe('{"__proto__":"a[redacted:r]c"}');
  });
});

describe('a rule is refused', () => {
  test.each([
    ['(?<=id=)[0-9]+', 'look-around'],
    ['a(?!b)', 'look-around'],
    [String.raw`(a)\1`, 'backreferences'],
    [String.raw`(?<q>a)\k<q>`, 'backreferences'],
    [String.raw`\p{L}{100}`, 'too large'],
    ['a{1001}', '1000 at most'],
    ['(a', 'missing )'],
    ['', 'empty'],
  ])('for the regex %s', (regex, hint) => {
    const [fault] = ruleFaults(rule('r', 'block', { regex }));
    expect(fault.key).toEqual(['match', 'regex']);
    expect(fault.message).toMatch(/^Rule r has an invalid regex/);
    expect(fault.message).toContain(hint);
  });

  test.each([
    [{}, {}, ['match']],
    [{ regex: 'a', secrets: true }, {}, ['match']],
    [{ allow: ['a'] }, { applies: 'results' }, ['match', 'allow']],
    [{ regex: 'a' }, { applies: 'results', argument: 'q' }, ['argument']],
  ])('for %j with %j', (match, fields, key) => {
    expect(ruleFaults(rule('r', 'block', match, fields)).map((fault) => fault.key)).toEqual([key]);
  });
});
