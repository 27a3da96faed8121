import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import RE2 from 're2';
import { canonicalJson } from '../json/canonical.ts';
import { withPlainNumbers } from '../json/transform.ts';
import { type Json, type JsonObject, textOrNothing } from '../json/value.ts';

/** @returns what is wrong with the arguments, in words that a model can act on */
export type Validator = (args: Json) => string | undefined;

/** Under these, a pattern that accepts too much makes the schema accept too little. */
const INVERTING_KEYWORDS = /"(not|oneOf|if|patternProperties|maxContains)":/;

/** @returns nothing if the schema cannot be compiled, which leaves validation to the server */
export function compileValidator(inputSchema: JsonObject): Validator | undefined {
  const { $schema, $async: _, ...schema } = withPlainNumbers(inputSchema) as JsonObject;
  for (const Dialect of dialectsFor(textOrNothing($schema))) {
    const validate = tryToCompile(Dialect, schema);
    if (validate) return (args) => faultOf(validate, args);
  }
  return undefined;
}

type Dialect = typeof Ajv | typeof Ajv2019 | typeof Ajv2020;

function dialectsFor($schema: string | undefined): Dialect[] {
  if ($schema?.includes('draft-0')) return [Ajv];
  if ($schema?.includes('2019-09')) return [Ajv2019];
  return [Ajv2020, Ajv];
}

function tryToCompile(Dialect: Dialect, schema: JsonObject): ValidateFunction | undefined {
  let skippedPattern = false;
  const regExp = (pattern: string) => {
    try {
      return new RE2(pattern, 'u');
    } catch {
      // Look-around is beyond RE2. The rest of the schema is still worth checking.
      skippedPattern = true;
      return new RE2('');
    }
  };
  const options: Options = {
    code: { regExp: Object.assign(regExp, { code: 're2' }) },
    logger: false,
    meta: false,
    multipleOfPrecision: 9,
    ownProperties: true,
    // Inlined references can grow the code exponentially.
    inlineRefs: false,
    strict: false,
    validateFormats: false,
    validateSchema: false,
  };
  try {
    // An instance for each schema, so that one server's `$id` never resolves in another's.
    const validate = withLinearUniqueness(new Dialect(options)).compile(schema);
    return skippedPattern && INVERTING_KEYWORDS.test(JSON.stringify(schema)) ? undefined : validate;
  } catch {
    return undefined;
  }
}

/** Ajv's own compares every pair of objects, which a large array turns into a stall. */
function withLinearUniqueness(ajv: InstanceType<Dialect>): InstanceType<Dialect> {
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    error: { message: 'must not have duplicate items' },
    errors: false,
    validate: (unique: unknown, items: unknown[]) => {
      // Rounded to doubles, distinct 64-bit ids can look alike.
      const comparable = items.filter(
        (item) => typeof item !== 'number' || Math.abs(item) <= Number.MAX_SAFE_INTEGER,
      );
      return !unique || new Set(comparable.map(canonicalJson)).size === comparable.length;
    },
  });
  return ajv;
}

function faultOf(validate: ValidateFunction, args: Json): string | undefined {
  try {
    return validate(withPlainNumbers(args))
      ? undefined
      : validate.errors?.slice(0, 5).map(describe).join('; ');
  } catch {
    // A schema that refers to itself without end.
    return undefined;
  }
}

function describe({ instancePath, message = 'is not valid', params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues;
  const text = `arguments${instancePath.replaceAll('/', '.')} ${message}`;
  return (detail === undefined ? text : `${text}: ${JSON.stringify(detail)}`).slice(0, 500);
}
