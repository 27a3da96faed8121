// The server that the suite expects to find behind the bridge. It speaks either era.
import { setTimeout as sleep } from 'node:timers/promises';
import { vi } from 'vitest';
import { readTool, startUpstream, textResult } from '../support/upstream.ts';
import { askFor, CONFIRM, DEFAULTS, ENUMS, ROOTS, sample } from './questions.ts';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC';
const WAV = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=';
const IMAGE = { type: 'image', data: PNG, mimeType: 'image/png' };

/** The tool that comes and goes when the suite asks for a change. */
export const SPARE_TOOL = 'test_spare';

const words = (text) => ({ type: 'text', text });
const embedded = (uri, text, mimeType = 'text/plain') => ({
  type: 'resource',
  resource: { uri, mimeType, text },
});
const returning =
  (...content) =>
  () => ({ content });

const capabilitiesOf = ({ session, params }) =>
  session?.capabilities ?? params._meta['io.modelcontextprotocol/clientCapabilities'];

/** Each round is a set of questions by key. */
const asking =
  (...rounds) =>
  async (_args, { ask }) => {
    let answers;
    for (const questions of rounds) answers = { ...answers, ...(await ask(questions)) };
    return textResult(`state-ok: ${JSON.stringify(answers)}`);
  };

async function logThrice(_args, { notify, params, session }) {
  const isWanted = session ?? params._meta['io.modelcontextprotocol/logLevel'];
  for (const step of ['execution started', 'processing data', 'execution completed']) {
    if (isWanted) notify('notifications/message', { level: 'info', data: `Tool ${step}` });
    await sleep(20);
  }
  return textResult('Logged.');
}

const TOOLS = {
  test_simple_text: returning(words('This is a simple text response for testing.')),
  test_image_content: returning(IMAGE),
  test_audio_content: returning({ type: 'audio', data: WAV, mimeType: 'audio/wav' }),
  test_embedded_resource: returning(
    embedded('test://embedded-resource', 'This is an embedded resource content.'),
  ),
  test_multiple_content_types: returning(
    words('Multiple content types test:'),
    IMAGE,
    embedded('test://mixed-content-resource', '{"test":"data","value":123}', 'application/json'),
  ),
  test_error_handling: () => ({
    ...textResult('This tool intentionally returns an error for testing'),
    isError: true,
  }),
  test_tool_with_logging: logThrice,
  test_logging_tool: logThrice,
  async test_tool_with_progress(_args, { progress }) {
    for (const done of [0, 50, 100]) await sleep(50, progress({ progress: done, total: 100 }));
    return textResult('Done.');
  },
  test_sampling: (args, context) => asking({ reply: sample(args.prompt) })(args, context),
  test_elicitation: asking({ account: askFor('username', 'email') }),
  test_elicitation_sep1034_defaults: asking({ defaults: DEFAULTS }),
  test_elicitation_sep1330_enums: asking({ choices: ENUMS }),
  test_streaming_elicitation: asking({ streamed: CONFIRM }),
  test_missing_capability(_args, context) {
    if (capabilitiesOf(context).sampling) return textResult('The client can sample.');
    const data = { requiredCapabilities: { sampling: {} } };
    throw { code: -32021, message: 'This tool needs sampling', data };
  },
  test_input_required_result_elicitation: asking({ user_name: askFor('name') }),
  test_input_required_result_sampling: asking({ capital_question: sample('Capital of France?') }),
  test_input_required_result_list_roots: asking({ client_roots: ROOTS }),
  test_input_required_result_request_state: asking({ confirm: CONFIRM }),
  test_input_required_result_tampered_state: asking({ confirm: CONFIRM }),
  test_input_required_result_multiple_inputs: asking({
    name: askFor('name'),
    greeting: sample('Generate a greeting'),
    client_roots: ROOTS,
  }),
  test_input_required_result_multi_round: asking(
    { step1: askFor('name') },
    { step2: askFor('color') },
  ),
  test_input_required_result_capabilities(args, context) {
    const { elicitation, sampling } = capabilitiesOf(context);
    return asking({
      ...(elicitation && { confirm: CONFIRM }),
      ...(sampling && { greeting: sample('Generate a greeting') }),
    })(args, context);
  },
  [SPARE_TOOL]: returning(words('Spare.')),
};

const PROMPTS = {
  test_simple_prompt: { content: () => [words('This is a simple prompt for testing.')] },
  test_prompt_with_arguments: {
    takes: ['arg1', 'arg2'],
    content: ({ arg1, arg2 }) => [words(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`)],
  },
  test_prompt_with_embedded_resource: {
    takes: ['resourceUri'],
    content: ({ resourceUri }) => [
      embedded(resourceUri, 'Embedded resource content for testing.'),
      words('Please process the embedded resource above.'),
    ],
  },
  test_prompt_with_image: { content: () => [IMAGE, words('Please analyze the image above.')] },
  test_input_required_result_prompt: {
    content: async (args, context) =>
      (await asking({ user_context: askFor('context') })(args, context)).content,
  },
};

const RESOURCES = {
  'test://static-text': {
    mimeType: 'text/plain',
    text: 'This is the content of the static text resource.',
  },
  'test://static-binary': { mimeType: 'image/png', blob: PNG },
  'test://watched-resource': { mimeType: 'text/plain', text: 'Watched.' },
};

function readResource({ uri }, { session }) {
  const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
  const text = JSON.stringify({ id, templateTest: true, data: `Data for ID: ${id}` });
  const found = id ? { mimeType: 'application/json', text } : RESOURCES[uri];
  if (found) return { contents: [{ uri, ...found }] };
  throw { code: session ? -32002 : -32602, message: 'Resource not found', data: { uri } };
}

const METHODS = {
  'prompts/list': () => ({
    prompts: Object.entries(PROMPTS).map(([name, { takes = [] }]) => ({
      name,
      description: `Gives ${name}.`,
      arguments: takes.map((argument) => ({ name: argument, required: true })),
    })),
  }),
  'prompts/get': async ({ name, arguments: args }, context) => ({
    messages: (await PROMPTS[name].content(args, context)).map((content) => ({
      role: 'user',
      content,
    })),
  }),
  'resources/list': () => ({
    resources: Object.keys(RESOURCES).map((uri) => ({ uri, name: uri, description: uri })),
  }),
  'resources/templates/list': () => ({
    resourceTemplates: [{ uriTemplate: 'test://template/{id}/data', name: 'data' }],
  }),
  'resources/read': readResource,
  'completion/complete': () => ({ completion: { values: ['paris', 'park'], hasMore: false } }),
};

const LEGACY_METHODS = {
  'logging/setLevel': () => ({}),
  'resources/subscribe': () => ({}),
  'resources/unsubscribe': () => ({}),
};

/** An agent's tools change when a person changes them, so that is left to `changeTools`. */
export async function startFixture(kind, changeTools) {
  const triggers = {
    test_trigger_tool_change: () => changeTools().then(() => textResult('Changed.')),
    async test_trigger_prompt_change() {
      await vi.waitUntil(() => upstream.listening.size > 0, { interval: 10 });
      upstream.announce('notifications/prompts/list_changed');
      return textResult('Changed.');
    },
  };
  const upstream = await startUpstream({
    kind,
    streams: true,
    capabilities: {
      tools: {},
      logging: {},
      completions: {},
      prompts: { listChanged: true },
      resources: { subscribe: true },
    },
    tools: Object.entries({ ...TOOLS, ...triggers }).map(([name, run]) => readTool(name, { run })),
    methods: { ...METHODS, ...(kind === 'legacy' && LEGACY_METHODS) },
  });
  return upstream;
}
