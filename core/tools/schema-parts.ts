import { isObject, type Json, type JsonObject } from '../json/value.ts';

const REFERENCES = /"\$(ref|dynamicRef|recursiveRef)":/;
/** These assert nothing, and `$async` would make a validator answer with a promise. */
const IGNORED = new Set(['$async', '$schema', 'default', 'description', 'examples', 'title']);

/** Arguments fit a schema if they fit its frame, and each of them fits its own part. */
export interface SchemaParts {
  frame: Json;
  properties: [name: string, schema: Json][];
}

/** Few tools have the same schema, but most have the same parts, such as `{"type":"string"}`. */
export function partsOf(schema: JsonObject): SchemaParts {
  const { properties: given, ...rest } = schema;
  if (!isObject(given) || REFERENCES.test(JSON.stringify(schema)))
    return { frame: bare(schema), properties: [] };

  const properties = Object.entries(given);
  if ('additionalProperties' in rest || 'unevaluatedProperties' in rest)
    rest.properties = Object.fromEntries(properties.map(([name]) => [name, true]));
  return {
    frame: bare(rest),
    properties: properties.map(([name, part = true]) => [name, bare(part)]),
  };
}

function bare(schema: Json): Json {
  if (!isObject(schema)) return schema;
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !IGNORED.has(keyword)));
}
