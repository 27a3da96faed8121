// What a server may ask of a client in the course of a call, and how a client says that it can answer.
import { isObject, type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';

export const ELICITATION = 'elicitation/create';
export const ROOTS = 'roots/list';

export interface Question extends JsonObject {
  method: string;
  params?: JsonObject;
}

const CAPABILITY_OF_METHOD = new Map([
  [ELICITATION, 'elicitation'],
  ['sampling/createMessage', 'sampling'],
  [ROOTS, 'roots'],
]);

/** The client capabilities that Sluice carries, each with its parts. */
export const CARRIED_CAPABILITIES: Record<string, Record<string, JsonObject>> = {
  elicitation: { form: {}, url: {} },
  sampling: { context: {}, tools: {} },
  roots: {},
};
const CARRIED = Object.entries(CARRIED_CAPABILITIES);

export function isQuestion(value: Json | undefined): value is Question {
  return (
    isObject(value) &&
    typeof value.method === 'string' &&
    CAPABILITY_OF_METHOD.has(value.method) &&
    (value.params === undefined || isObject(value.params))
  );
}

/**
 * In one spelling, so that clients that can do the same share a session.
 * @returns nothing for a client that can answer no question
 */
export function carriedCapabilities(
  declared: Json | undefined,
  isAllowed: (capability: string) => boolean = () => true,
): JsonObject | undefined {
  let carried: JsonObject | undefined;
  for (const [name, parts] of CARRIED) {
    const given = objectOrEmpty(declared)[name];
    if (!isObject(given) || !isAllowed(name)) continue;
    (carried ??= {})[name] = Object.fromEntries(
      Object.entries(parts).filter(([part]) => isObject(given[part])),
    );
  }
  return carried;
}

/** @returns what a client would have to declare to be asked this, if it has not */
export function missingCapability(
  { method, params }: Question,
  capabilities: JsonObject | undefined,
): JsonObject | undefined {
  const name = CAPABILITY_OF_METHOD.get(method) ?? method;
  const declared = capabilities?.[name];
  const { form, url, tools } = objectOrEmpty(declared);
  if (method === ELICITATION) {
    if (params?.mode === 'url') return url ? undefined : { [name]: { url: {} } };
    // Before there were modes, elicitation meant a form.
    return form || (declared && !url) ? undefined : { [name]: { form: {} } };
  }
  if (name === 'sampling' && params?.tools !== undefined && !tools)
    return { [name]: { tools: {} } };
  return declared ? undefined : { [name]: {} };
}
