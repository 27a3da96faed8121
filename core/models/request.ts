// Reads what Sluice acts on in a request. All the rest is the provider's to judge.
import { z } from 'zod';
import { policyEntry } from '../access/resources.ts';
import { withPlainNumbers } from '../json/transform.ts';
import { isObject, type Json, type JsonObject } from '../json/value.ts';
import type { Dialect } from './dialects/dialect.ts';
import { ModelError } from './error.ts';
import type { Governed } from './run.ts';

const DEFAULT_ROUNDS = 8;
const MAX_ROUNDS = 100;
const MAX_CHOICES = 128;

/** Routers take these as further models to try, which the agent was not granted and does not pay for. */
const ROUTING_FIELDS = ['models', 'fallbacks'];
/** Providers written in Go ignore case, so `Model` there would replace the `model` that Sluice set. */
const DECIDING_FIELDS = new Set([
  ...ROUTING_FIELDS,
  'model',
  'n',
  'max_tokens',
  'max_completion_tokens',
  'max_output_tokens',
  'stream',
  'stream_options',
  'background',
  'conversation',
  'previous_response_id',
]);

const resources = z.array(policyEntry).max(1_000).nullish();

const governedTools = z.strictObject({
  attach: resources,
  auto_execute: resources,
  max_rounds: z.int().min(1).max(MAX_ROUNDS).nullish(),
  resume: z.string().max(100).nullish(),
});

export type Asked =
  { resume: string } | { resume?: never; model: string; governed?: Governed; request: JsonObject };

export function readRequest(dialect: Dialect, body: JsonObject): Asked {
  const { governed_tools: given, stream, stream_options: _, ...request } = body;
  if (typeof (stream ?? false) !== 'boolean')
    throw ModelError.invalid('stream', 'stream must be true or false.');
  const options = given === undefined || given === null ? undefined : readOptions(given);
  if (typeof options?.resume === 'string') return { resume: options.resume };

  const { model } = request;
  if (typeof model !== 'string' || !model)
    throw ModelError.invalid('model', 'Name a model; GET /v1/models lists those of this agent.');
  checkNoOverrides(request);
  if (dialect.path === 'responses') checkResponses(request);
  else if (!Array.isArray(request.messages))
    throw ModelError.invalid('messages', 'messages must be an array.');
  const choices = countIn(request, 'n') ?? 1;
  if (choices > MAX_CHOICES) throw ModelError.invalid('n', `n is at most ${MAX_CHOICES}.`);
  if (!options) return { model, request };

  const autoExecute = options.auto_execute ?? [];
  if (choices > 1 && autoExecute.length > 0)
    throw ModelError.invalid(
      'n',
      'With auto_execute, n must be 1: each choice would run its tools.',
    );
  if (!Array.isArray(request.tools ?? []))
    throw ModelError.invalid('tools', 'tools must be an array.');
  const maxRounds = options.max_rounds ?? DEFAULT_ROUNDS;
  return {
    model,
    request,
    governed: { attach: options.attach ?? autoExecute, autoExecute, maxRounds },
  };
}

/** @returns nothing if the field is not set */
export function countIn(request: JsonObject, field: string): number | undefined {
  const count = withPlainNumbers(request[field] ?? null);
  if (count === null) return undefined;
  if (typeof count === 'number' && Number.isSafeInteger(count) && count > 0) return count;
  throw ModelError.invalid(field, `${field} must be a whole number above 0.`);
}

function readOptions(given: Json): z.output<typeof governedTools> {
  const { data, error } = governedTools.safeParse(withPlainNumbers(given));
  if (data) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  const param = ['governed_tools', ...path].join('.');
  throw ModelError.invalid(param, `${param}: ${message}.`);
}

function checkNoOverrides(request: JsonObject): void {
  for (const field of Object.keys(request)) {
    const folded = field.toUpperCase().toLowerCase();
    if (folded !== field && DECIDING_FIELDS.has(folded))
      throw ModelError.invalid(field, `Write ${field} as ${folded}.`);
  }
  const routing = ROUTING_FIELDS.find((field) => request[field]);
  if (routing)
    throw ModelError.invalid(routing, `Leave out ${routing}: a call uses only its one model.`);
}

function checkResponses({ input, background, conversation }: JsonObject): void {
  if (isObject(input) || typeof input === 'number' || typeof input === 'boolean')
    throw ModelError.invalid('input', 'input must be text or an array.');
  if (background)
    throw ModelError.invalid('background', 'Sluice cannot meter a background response; stream it.');
  if (conversation) {
    throw ModelError.invalid(
      'conversation',
      "A provider's conversations are open to every agent that shares its key; use previous_response_id.",
    );
  }
}
