import { parseJson } from '../json/parse.ts';
import { isObject, type JsonObject, objectOrEmpty } from '../json/value.ts';
import { type MirroredParam, mirroredParams } from '../protocol/mirrored-headers.ts';
import type { MatchedTool } from './model.ts';
import { compileValidator, type Validator } from './validator.ts';

/** What calls and lists need from an approved definition, each worked out on first use. */
export class CompiledTool {
  readonly #tool: MatchedTool;
  readonly #listed: Record<string, string> = {};
  #forCalls: { validate: Validator; mirrored: MirroredParam[] } | undefined;

  constructor(tool: MatchedTool) {
    this.#tool = tool;
  }

  get forCalls(): { validate: Validator; mirrored: MirroredParam[] } {
    if (!this.#forCalls) {
      const inputSchema = objectOrEmpty(this.#definition().inputSchema);
      const mirrored = mirroredParams(inputSchema);
      for (const { path } of mirrored) allowNullIfOptional(inputSchema, path);
      this.#forCalls = { validate: compileValidator(inputSchema), mirrored };
    }
    return this.#forCalls;
  }

  /** The definition as JSON text, ready to be joined into a list. */
  listed(naming: 'name' | 'publicName', era: 'modern' | 'legacy'): string {
    return (this.#listed[naming + era] ??= this.#write(naming, era));
  }

  #write(naming: 'name' | 'publicName', era: 'modern' | 'legacy'): string {
    const definition: JsonObject = { ...this.#definition(), name: this.#tool[naming] };
    const { outputSchema } = definition;
    // Before 2026 an output schema had to describe an object, and clients refuse a list with others.
    if (era === 'legacy' && isObject(outputSchema) && outputSchema.type !== 'object') {
      definition.outputSchema = undefined;
    }
    return JSON.stringify(definition);
  }

  #definition(): JsonObject {
    return objectOrEmpty(parseJson(this.#tool.declaration.definition));
  }
}

/** For an argument that is mirrored in a header, the protocol takes null to mean left out. */
function allowNullIfOptional(schema: JsonObject, [name = '', ...rest]: string[]): void {
  const property = objectOrEmpty(objectOrEmpty(schema.properties)[name]);
  if (rest.length > 0) allowNullIfOptional(property, rest);
  else if (![schema.required].flat().includes(name)) property.nullable = true;
}

const compiledTools = new WeakMap<MatchedTool, CompiledTool>();

export function compiled(tool: MatchedTool): CompiledTool {
  let found = compiledTools.get(tool);
  if (!found) compiledTools.set(tool, (found = new CompiledTool(tool)));
  return found;
}
