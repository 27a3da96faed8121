import {
  _ as code,
  Ajv,
  type AnySchema,
  type ErrorObject,
  type Options,
  type ValidateFunction,
} from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { LRUCache } from 'lru-cache';
import RE2 from 're2';
import { canonicalJson } from '../json/canonical.ts';
import { withPlainNumbers } from '../json/transform.ts';
import { isObject, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { patternInAnyScript } from './pattern.ts';
import { partsOf } from './schema-parts.ts';

/** @returns what is wrong with the arguments, in words that a model can act on */
export type Validator = (args: Json) => string | undefined;

/** Under these, a pattern that accepts too much makes the schema accept too little. */
const INVERTING_KEYWORDS = /"(not|oneOf|if|patternProperties|maxContains)":/;
/** How many references one validation may follow. Real schemas need a few for each value. */
const FREE_STEPS = 100_000;
const STEPS_PER_VALUE = 20;
const MAX_SHARED_CHARACTERS = 2 * 1024 * 1024;

class OutOfSteps extends Error {}

/** Validation is synchronous, so one count serves every schema. */
let stepsLeft = 0;

/** Compiled code costs a millisecond and some kilobytes, so tools share it, by its schema's text. */
const sharedParts = new LRUCache<string, Part>({
  maxSize: MAX_SHARED_CHARACTERS,
  sizeCalculation: (_, key) => key.length,
});

/** What cannot be compiled of the schema is left to the server. */
export function compileValidator(inputSchema: JsonObject): Validator {
  const dialects = dialectsFor(textOrNothing(inputSchema.$schema));
  const parts = partsOf(inputSchema);
  const frame = partFor(dialects, parts.frame);
  const properties = new Map(parts.properties.map(([name, it]) => [name, partFor(dialects, it)]));

  return (args) => {
    const plain = withPlainNumbers(args);
    stepsLeft = FREE_STEPS + STEPS_PER_VALUE * valuesIn(plain);
    let fault = frame.faultOf(plain);
    if (isObject(plain))
      for (const name in plain) fault ??= properties.get(name)?.faultOf(plain[name], name);
    return fault;
  };
}

type Dialect = typeof Ajv | typeof Ajv2019 | typeof Ajv2020;

function partFor(dialects: Dialect[], schema: Json): Part {
  const key = dialects.map(({ name }) => name).join() + JSON.stringify(schema);
  let part = sharedParts.get(key);
  if (!part) sharedParts.set(key, (part = new Part(dialects, schema)));
  return part;
}

/** Compiled when it first has a value to check, since most arguments are seldom given. */
class Part {
  readonly #untried: Dialect[];
  readonly #schema: Json;
  #validate: ValidateFunction | undefined;

  constructor(dialects: Dialect[], schema: Json) {
    this.#untried = [...dialects];
    this.#schema = withPlainNumbers(schema);
  }

  faultOf(value: Json | undefined, argument?: string): string | undefined {
    for (let next; !this.#validate && (next = this.#untried.shift());)
      this.#validate = tryToCompile(next, this.#schema);
    const validate = this.#validate;
    try {
      if (!validate || value === undefined || validate(value)) return undefined;
      const place = argument === undefined ? 'arguments' : `arguments.${argument}`;
      return validate.errors
        ?.slice(0, 5)
        .map((error) => describe(place, error))
        .join('; ');
    } catch (error) {
      if (error instanceof OutOfSteps)
        return 'arguments are too intricate to check against the schema';
      // A schema that refers to itself without end.
      return undefined;
    }
  }
}

function dialectsFor($schema: string | undefined): Dialect[] {
  if ($schema?.includes('draft-0')) return [Ajv];
  if ($schema?.includes('2019-09')) return [Ajv2019];
  return [Ajv2020, Ajv];
}

function tryToCompile(Dialect: Dialect, schema: Json): ValidateFunction | undefined {
  const inverts = INVERTING_KEYWORDS.test(JSON.stringify(schema));
  let skippedPattern = false;
  const regExp = (pattern: string) => {
    try {
      return inverts ? new RE2(pattern, 'u') : patternInAnyScript(pattern);
    } catch {
      // Look-around is beyond RE2. The rest of the schema is still worth checking.
      skippedPattern = true;
      return new RE2('');
    }
  };
  const options: Options = {
    code: { regExp: Object.assign(regExp, { code: 're2' }) },
    logger: false,
    // With no names or values in it, the code is the same for many schemas, and V8 keeps it once.
    loopEnum: 1,
    loopRequired: 1,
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
    const validate = withStepLimit(withLinearUniqueness(new Dialect(options))).compile(
      schema as AnySchema,
    );
    return skippedPattern && inverts ? undefined : validate;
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

/** References can double the work at each level, and no other call is served meanwhile. */
function withStepLimit(ajv: InstanceType<Dialect>): InstanceType<Dialect> {
  for (const keyword of ['$ref', '$dynamicRef', '$recursiveRef']) {
    const definition = ajv.getKeyword(keyword);
    if (typeof definition !== 'object' || !('code' in definition)) continue;
    const follow = definition.code;
    definition.code = (context) => {
      context.gen.code(code`${context.gen.scopeValue('func', { ref: takeStep })}()`);
      follow(context);
    };
  }
  return ajv;
}

function takeStep(): void {
  if (--stepsLeft < 0) throw new OutOfSteps();
}

function valuesIn(value: Json | undefined): number {
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value as JsonObject).reduce<number>(
    (sum, member) => sum + valuesIn(member),
    1,
  );
}

function describe(
  place: string,
  { instancePath, message = 'is not valid', params }: ErrorObject,
): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues;
  const text = `${place}${instancePath.replaceAll('/', '.')} ${message}`;
  return (detail === undefined ? text : `${text}: ${JSON.stringify(detail)}`).slice(0, 500);
}
