// The reference pages are made from the schemas. `npm run test:docs -- --update` writes them.
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { routes } from '../../api/contract/index.ts';
import * as gateway from '../../cli/environment/gateway.ts';
import * as servers from '../../cli/environment/servers.ts';
import * as stores from '../../cli/environment/stores.ts';
import { TELEMETRY_SETTINGS } from '../../cli/environment/telemetry.ts';
import { program } from '../../cli/program.ts';
import { environment } from '../../cli/settings.ts';
import { jsonSchema } from '../../core/config/schema.ts';
import { PAGES, pathOf } from './manual.ts';

const SETTINGS = {
  Server: gateway.SERVER_SETTINGS,
  Data: stores.DATA_SETTINGS,
  Temporal: stores.TEMPORAL_SETTINGS,
  Organization: gateway.ORGANIZATION_SETTINGS,
  Approvals: gateway.APPROVAL_SETTINGS,
  'Catalog and checks': servers.CONNECTOR_SETTINGS,
  'Local servers': servers.SANDBOX_SETTINGS,
  Telemetry: TELEMETRY_SETTINGS,
};

const code = (text) => `\`${text}\``;
const sentence = (text) => text[0].toUpperCase() + text.slice(1);
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

async function expectPage(name, source, parts) {
  const filepath = pathOf(`docs/${name}`);
  const text = [`<!-- Made from ${source} by npm run test:docs -- --update -->`, ...parts];
  const page = await format(text.join('\n\n'), { ...(await resolveConfig(filepath)), filepath });
  await expect(page).toMatchFileSnapshot(filepath);
}

function defaultOf(schema) {
  const value = schema.parse(undefined);
  if (value === undefined || Array.isArray(value)) return 'None';
  return code(typeof value === 'boolean' ? Number(value) : value);
}

test('settings.md has every setting', async () => {
  const names = Object.values(SETTINGS).flatMap((group) => Object.keys(group));
  expect(names).toEqual(Object.keys(environment.shape));
  await expectPage('settings.md', 'cli/environment', [
    '# Settings',
    'Settings are environment variables, read at start. A bad value stops the start with a sentence that names it. `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` are honoured for all outbound HTTP but loopback.',
    ...Object.entries(SETTINGS).flatMap(([title, group]) => [
      `## ${title}`,
      table(
        ['Variable', 'Default', 'Meaning'],
        Object.entries(group).map(([name, schema]) => {
          const { description, unset = defaultOf(schema) } = schema.meta();
          return [code(name), unset, description];
        }),
      ),
    ]),
    "The OpenTelemetry standard's `OTEL_SERVICE_NAME` (`sluice`), `OTEL_RESOURCE_ATTRIBUTES`, and `OTEL_EXPORTER_OTLP_HEADERS`, `_TIMEOUT`, `_COMPRESSION`, `_CERTIFICATE`, `_CLIENT_CERTIFICATE` and `_CLIENT_KEY` work too.",
  ]);
});

test('commands.md has every command', async () => {
  const help = program.createHelp();
  await expectPage('commands.md', 'cli/program.ts', [
    '# Commands',
    'In a clone, `npm start -- ARGS` is `sluice ARGS`. A command finds the running Sluice through its [settings](settings.md), so run it with the same ones.',
    table(
      ['sluice …', 'Does'],
      program.commands.flatMap((command) => [
        [
          code(help.subcommandTerm(command).replace(' [options]', '')),
          sentence(command.description()),
        ],
        ...command.options.map((option) => [
          code(`${command.name()} ${option.flags}`),
          sentence(help.optionDescription(option)),
        ]),
      ]),
    ),
  ]);
});

test('api.md has every route', async () => {
  const needs = ({ access, scoped }) =>
    ({ open: 'Nothing', 'signed-in': 'Sign-in' })[access] ?? code(access) + (scoped ? ' \\*' : '');
  const byPath = Map.groupBy(Object.entries(routes), ([route]) => /\/api\/[a-z-]+/.exec(route)[0]);
  await expectPage('api.md', 'api/contract', [
    '# Admin API',
    "`GET /api/openapi.json` describes every route with its body and reply. Send a person's [API token](people.md#api-tokens) or `SLUICE_ADMIN_TOKEN` as a bearer token, or the console's session cookie. Errors are RFC 9457 problems with a `code`. Lists are `{items, total, next_cursor}`, newest first, with `total` exact up to 100,000; they take `limit` (100 by default, at most 1,000) and `cursor`.",
    'A [permission](people.md) is needed across the organization. With \\*, it is enough to hold it in one team or over what is your own, and the route keeps to that.',
    table(
      ['Route', 'Does', 'Needs'],
      [...byPath.keys()]
        .toSorted((a, b) => a.localeCompare(b))
        .flatMap((path) => byPath.get(path))
        .map(([route, entry]) => [code(route), entry.summary, needs(entry)]),
    ),
  ]);
});

test("the manual names every key of the organization's file", () => {
  const keys = new Set();
  JSON.stringify(jsonSchema(), (name, value) => {
    if (name === 'properties') for (const key of Object.keys(value)) keys.add(key);
    return value;
  });
  const inCode = Object.values(PAGES).flatMap((page) => page.match(/`[^`\n]+`/g) ?? []);
  const named = new Set(inCode.join(' ').match(/\w+/g));
  expect(keys.size).toBeGreaterThan(50);
  expect([...keys.difference(named)]).toEqual([]);
});
