// The shape of the organization's file. Descriptions show up in editors, through the JSON Schema.
import { z } from 'zod';
import {
  AUTHORITY_LEVELS,
  DEFAULT_APPROVAL_WAIT_SECONDS,
  MAX_APPROVAL_WAIT_SECONDS,
} from '../access/model.ts';
import { allowanceEntry, policyEntry } from '../access/resources.ts';
import {
  DEFAULT_TIMEOUT_SECONDS,
  LOCAL_RUNNERS,
  MAX_IDLE_STOP_SECONDS,
  MAX_TIMEOUT_SECONDS,
  SERVER_REQUEST_KINDS,
} from '../connectors/model.ts';
import { MAX_RATE_SECONDS } from '../limits/model.ts';
import { connectorName, slug } from '../organization/names.ts';
import { RULE_ACTIONS } from '../rules/model.ts';
import { SPEND_PERIODS } from '../spend/model.ts';
import { ACTION_TYPES, APPROVAL_MODES, CLASSIFICATIONS } from '../tools/model.ts';

/** A key with nothing after it is an empty list, as when its last item is commented out. */
function list<Item extends z.ZodType>(item: Item) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

function digest(source: string) {
  return z
    .string()
    .regex(/^sha256:[0-9a-f]{64}$/, `Write sha256: and 64 hex digits, as ${source} them`);
}

const label = z.string().trim().min(1).max(100);
const micros = z.int().min(0);
export const identifier = z
  .string()
  .max(100)
  .regex(/^[A-Za-z0-9][\w.-]*$/, 'Use letters, digits, ".", "-" and "_"');

const reference = z
  .string()
  .regex(
    /^(?:env\/[A-Za-z_]\w{0,127}|secret:\/\/\S{1,300})$/,
    'Write env/NAME or secret://name, never the secret itself',
  )
  .describe('env/NAME, read by whoever applies the file, or secret://name, from the vault');
const secret = z.strictObject({ secret: reference });
const valueOrSecret = z.strictObject({
  value: z.string().optional().describe('Sent as it is written; never read as a reference'),
  secret: reference.optional(),
});
const placeholders = z.record(z.string(), secret).optional();

const leftToConsole = z
  .string()
  .optional()
  .describe('Set by config:export. Edit the entry or delete this line, and the file takes it over');

const rateLimit = z
  .strictObject({ calls: z.int().min(1), perSeconds: z.int().min(1).max(MAX_RATE_SECONDS) })
  .meta({ id: 'RateLimit' });

const spendCap = z
  .strictObject({ micros, per: z.enum(SPEND_PERIODS) })
  .meta({ id: 'SpendCap', description: 'A million micros are one unit of your currency' });

const ruleEntry = z
  .strictObject({
    id: identifier.describe('Unique in the file'),
    action: z.enum(RULE_ACTIONS),
    applies: z.enum(['arguments', 'results', 'both']).optional().describe('Left out, both'),
    argument: z.string().min(1).optional().describe('Limits it to one top-level argument'),
    match: z
      .strictObject({
        regex: z.string().max(8_192).optional().describe('An RE2 expression'),
        maxLength: z.int().min(0).optional(),
        allow: z.array(z.string()).min(1).optional().describe('The only accepted values'),
        secrets: z.literal(true).optional().describe('The built-in shapes of keys and tokens'),
      })
      .describe('Exactly one matcher'),
  })
  .meta({ id: 'Rule' });

const toolEntry = z
  .strictObject({
    name: z
      .string()
      .regex(/^[^\p{Cc}\p{Cs}]{1,256}$/u, 'Use 1 to 256 printable characters')
      .meta({ pattern: undefined, description: "The server's own name for the tool" }),
    classification: z.enum(CLASSIFICATIONS),
    schemaHash: digest('Declare gives'),
    actionType: z.enum(ACTION_TYPES).optional().describe('For an action; left out, sends_outside'),
    approval: z.enum(APPROVAL_MODES).optional().describe('Left out, only an action waits'),
    autoExecute: z.boolean().optional().describe('Whether a model call may run it by itself'),
    costPerCallMicros: micros.optional().describe('0 is a known price; left out, it is unknown'),
    rateLimit: rateLimit.optional().describe('For each agent that calls it'),
    enabled: z.boolean().default(true),
    rules: list(ruleEntry),
  })
  .meta({ id: 'Tool' });

const stdio = z.strictObject({
  runner: z.enum(LOCAL_RUNNERS),
  package: z.string().describe('Pinned: name@1.2.3, name==1.2.3 for uvx, or name@sha256:…'),
  entry: z.string().optional(),
  args: list(z.string()),
  argSecrets: placeholders.describe('The secret for each {name} in args'),
  env: z.record(z.string(), valueOrSecret).optional(),
  egress: list(z.string()).describe('The hosts that it may reach'),
  idleStopSeconds: z
    .int()
    .min(1)
    .max(MAX_IDLE_STOP_SECONDS)
    .optional()
    .describe('Stop it after this long without a call'),
});

const connectorEntry = z
  .strictObject({
    id: connectorName,
    leftToConsole,
    url: z.string().max(8_192).optional(),
    urlSecrets: placeholders.describe('The secret for each {name} in the url'),
    transport: z.enum(['auto', 'http', 'sse']).optional().describe('Left out, auto'),
    token: secret.optional().describe('Sent as a bearer token'),
    oauth: z
      .strictObject({
        clientId: z.string().optional(),
        clientSecret: secret.optional(),
        scope: z.string().optional(),
      })
      .optional()
      .describe('{} is enough for most servers. A person then authorizes it in the console'),
    headers: z.record(z.string(), valueOrSecret).optional(),
    ownAccounts: z
      .boolean()
      .optional()
      .describe('Each person calls with an account of their own; the one here only lists tools'),
    stdio: stdio.optional().describe('A local server, in place of url'),
    enabled: z.boolean().default(true),
    timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).default(DEFAULT_TIMEOUT_SECONDS),
    allows: z
      .array(z.enum(SERVER_REQUEST_KINDS))
      .nullish()
      .describe('What its server may ask of an agent'),
    scope: z.enum(['organization', 'team']).optional().describe('Left out, team if one is named'),
    team: slug.optional(),
    instructionsHash: digest('preflight prints')
      .optional()
      .describe("Approves the server's instructions. Left out, the console does"),
    rules: list(ruleEntry),
    tools: list(toolEntry),
  })
  .meta({ id: 'Connector' });

const toolSetEntry = z.strictObject({
  id: identifier,
  name: label.optional(),
  tools: list(
    z
      .string()
      .max(400)
      .regex(/^[^/\s:]+\/.+$/, 'Write <connector>/<tool>'),
  ),
});

const teamEntry = z.strictObject({
  id: slug,
  leftToConsole,
  name: label.optional(),
  allowance: list(allowanceEntry).describe('The most that any of its agents can be given'),
  spendCap: spendCap.optional(),
});

const agentEntry = z.strictObject({
  name: slug,
  leftToConsole,
  team: slug,
  key: z.strictObject({
    secret: z
      .string()
      .regex(/^env\/[A-Za-z_]\w{0,127}$/, 'Write env/NAME, never the key itself')
      .optional(),
    stored: z.literal(true).optional().describe('Keeps the key that the agent has'),
  }),
  policy: list(policyEntry).describe('Resource ids, or "*" for the whole allowance of its team'),
  owner: z.string().max(254).optional().describe("A person's e-mail address or id"),
  authority: z.strictObject(optionalFor(ACTION_TYPES, z.enum(AUTHORITY_LEVELS))).default({}),
  approvalWaitSeconds: z
    .number()
    .min(0)
    .max(MAX_APPROVAL_WAIT_SECONDS)
    .default(DEFAULT_APPROVAL_WAIT_SECONDS),
  spendCap: spendCap.optional(),
  rateLimit: rateLimit.optional(),
  toolSearch: z.boolean().optional().describe('Whether /mcp lists a search in place of its tools'),
});

const modelEntry = z.strictObject({
  id: identifier,
  leftToConsole,
  baseUrl: z.string().max(2_048),
  upstreamModel: z.string().min(1).max(200),
  apiKey: secret.optional(),
  microsPerMillionTokens: z.strictObject({ input: micros, output: micros }).optional(),
  maxOutputTokens: z
    .int()
    .min(1)
    .optional()
    .describe('Under a spend cap, the limit of a request that sets none'),
});

export const organizationSchema = z.strictObject({
  capture: z
    .boolean()
    .optional()
    .describe('Whether records keep arguments and results. Left out, the console switches it'),
  rules: list(ruleEntry).describe('They cover every tool of every connector'),
  connectors: list(connectorEntry),
  toolSets: list(toolSetEntry),
  teams: list(teamEntry),
  agents: list(agentEntry),
  models: list(modelEntry),
});

/** Top-level keys that are not read, and so can hold anchors. */
export const EXTENSION_KEY = /^x-/;

export function jsonSchema(): Record<string, unknown> {
  return {
    ...z.toJSONSchema(organizationSchema, { io: 'input', target: 'draft-7' }),
    title: 'Sluice organization',
    patternProperties: { [EXTENSION_KEY.source]: {} },
  };
}

function optionalFor<Key extends string, Value extends z.ZodType>(
  keys: readonly Key[],
  value: Value,
): Record<Key, z.ZodOptional<Value>> {
  return Object.fromEntries(keys.map((key) => [key, value.optional()])) as ReturnType<
    typeof optionalFor<Key, Value>
  >;
}

/** The file with its defaults filled in. */
export type Declared = z.output<typeof organizationSchema>;
export type ConnectorEntry = Declared['connectors'][number];
export type ToolEntry = ConnectorEntry['tools'][number];
export type AgentEntry = Declared['agents'][number];
export type ModelEntry = Declared['models'][number];

/** The file as it is written. */
export type Written = z.input<typeof organizationSchema>;
export type WrittenEntry<Section extends Exclude<keyof Written, 'capture'>> = NonNullable<
  Written[Section]
>[number];
export type WrittenTool = z.input<typeof toolEntry>;
