// What the fixture asks its client, in the words that the suite looks for.
const form = (message, properties, required = Object.keys(properties)) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties, required } },
});

const titled = (noun) =>
  ['First', 'Second', 'Third'].map((rank, at) => ({
    const: `value${at + 1}`,
    title: `${rank} ${noun}`,
  }));

const OPTIONS = { type: 'string', enum: ['option1', 'option2', 'option3'] };

export const askFor = (...fields) =>
  form(
    `What is your ${fields.join(' and ')}?`,
    Object.fromEntries(fields.map((field) => [field, { type: 'string' }])),
  );

export const sample = (text) => ({
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: { type: 'text', text } }], maxTokens: 100 },
});

export const ROOTS = { method: 'roots/list', params: {} };

export const CONFIRM = form('Please confirm', { ok: { type: 'boolean' } });

export const DEFAULTS = form(
  'Check these values',
  {
    name: { type: 'string', default: 'John Doe' },
    age: { type: 'integer', default: 30 },
    score: { type: 'number', default: 95.5 },
    status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
    verified: { type: 'boolean', default: true },
  },
  [],
);

export const ENUMS = form(
  'Choose',
  {
    untitledSingle: OPTIONS,
    titledSingle: { type: 'string', oneOf: titled('Option') },
    legacyEnum: {
      type: 'string',
      enum: ['opt1', 'opt2', 'opt3'],
      enumNames: ['Option One', 'Option Two', 'Option Three'],
    },
    untitledMulti: { type: 'array', items: OPTIONS },
    titledMulti: { type: 'array', items: { anyOf: titled('Choice') } },
  },
  [],
);
