// Turns an entry of Docker's catalog, and what a person filled in, into a local server's form.
import { isEgressEntry, publicOnly } from '../connectors/egress-entry.ts';
import { isVariableName, type LocalPackageForm } from '../connectors/local.ts';
import { Problem } from '../problem.ts';
import { type Filled, readValues, type Values } from './fill.ts';
import type { ContainerRecipe } from './model.ts';

/** A setting stands as `{{group.name|filter}}`, and a secret as `$NAME` or `${NAME}`. */
const REFERENCE = /\{\{\s*([\w.-]+)[^{}]*\}\}|\$\{(\w+)\}|\$(\w+)/g;
const SPREAD_LIST = /^\{\{[^{}]*\|\s*into\s*\}\}$/;

export function whyUnavailable({
  needsEngineSocket,
  needsHostFolders,
}: ContainerRecipe): string | undefined {
  if (needsEngineSocket)
    return "This server needs the container engine's socket, which would give it the whole host, so Sluice does not install it.";
  return needsHostFolders
    ? 'This server needs folders of the host, which no sandbox can see, so Sluice does not install it.'
    : undefined;
}

export function containerFormOf(
  recipe: ContainerRecipe,
  values: Values,
  egress: string[],
): LocalPackageForm {
  const obstacle = whyUnavailable(recipe);
  if (obstacle) throw new Problem(422, 'needs_host_access', obstacle);
  const filled = readValues(recipe.fields, values);
  const secrets = [...filled].filter(([, { secret }]) => secret);

  const env = new Map(
    secrets.map(([name, { value }]) => [name, { value, secret: true as true | undefined }]),
  );
  for (const { name, value: template } of recipe.env) {
    const made = expand(template, recipe, filled, (_, value) => value);
    if (made && isVariableName(name))
      env.set(name, { value: made.text, secret: made.isSecret || undefined });
  }
  const args: string[] = [];
  for (const template of recipe.command) {
    const text = expand(template, recipe, filled, (name) => `{${name}}`)?.text;
    if (text !== undefined)
      args.push(...(SPREAD_LIST.test(template) ? text.split(/\s*,\s*/) : [text]));
    // A flag without its value would take the next word for one.
    else if (!template.startsWith('-') && /^-[^=]+$/.test(args.at(-1) ?? '')) args.pop();
  }
  return {
    runner: 'image',
    package: recipe.image,
    args,
    argSecrets: Object.fromEntries(
      secrets
        .filter(([name]) => args.some((argument) => argument.includes(`{${name}}`)))
        .map(([name, { value }]) => [name, value]),
    ),
    env: [...env].map(([name, variable]) => ({ name, ...variable })),
    // Whoever owns a name in the catalog could point it into the company's network.
    egress: [...(recipe.hosts ?? []).map(publicOnly).filter(isEgressEntry), ...egress],
  };
}

/** @returns nothing if the template needs a value that was left empty */
function expand(
  template: string,
  { fields, env }: ContainerRecipe,
  filled: Filled,
  writeSecret: (name: string, value: string) => string,
): { text: string; isSecret: boolean } | undefined {
  let isWhole = true;
  let isSecret = false;
  const text = template.replace(
    REFERENCE,
    (reference, setting?: string, braced?: string, bare?: string) => {
      let name = setting ?? braced ?? bare ?? '';
      if (!setting && !fields.some((field) => field.name === name)) {
        // A variable may itself stand for a setting. Any other `$` is the server's own.
        const behind = env.find((variable) => variable.name === name)?.value;
        if (behind === undefined) return reference;
        const [, inner] = /^\{\{\s*([\w.-]+)/.exec(behind) ?? [];
        if (!inner) return behind;
        name = inner;
      }
      const found = filled.get(name);
      isWhole &&= found !== undefined;
      isSecret ||= found?.secret === true;
      return found?.secret ? writeSecret(name, found.value) : (found?.value ?? '');
    },
  );
  return isWhole ? { text, isSecret } : undefined;
}
