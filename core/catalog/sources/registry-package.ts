import { z } from 'zod';
import { isVariableName } from '../../connectors/local.ts';
import { formatPackage, parsePackageSpec } from '../../connectors/package-spec.ts';
import { placeholdersIn } from '../../connectors/server-url.ts';
import type { LeftOut, PackageRecipe } from '../model.ts';
import { input, namedInput, readInputs } from './inputs.ts';
import { listOf, maybe, prose } from './lenient.ts';

const argument = input.extend({
  type: maybe(z.string()),
  name: maybe(z.string().max(200)),
  valueHint: prose(100),
});

export const registryPackage = z.object({
  registryType: prose(40),
  identifier: z.string().trim().max(300),
  version: prose(100),
  transport: maybe(z.object({ type: prose(40) })),
  runtimeArguments: listOf(argument),
  packageArguments: listOf(argument),
  environmentVariables: listOf(namedInput),
});

type Argument = z.output<typeof argument>;

export function packageRecipe(found: z.output<typeof registryPackage>): PackageRecipe | LeftOut {
  const { registryType, identifier, version = '' } = found;
  const transport = found.transport?.type ?? 'stdio';
  if (registryType !== 'npm' && registryType !== 'pypi')
    return { reason: 'unsupported_package', detail: `Its type is "${registryType ?? ''}".` };
  if (transport !== 'stdio')
    return { reason: 'unsupported_package', detail: `It speaks ${transport}, not stdio.` };

  const runner = registryType === 'npm' ? 'npx' : 'uvx';
  if (parsePackageSpec(runner, identifier)?.name !== identifier)
    return { reason: 'invalid', detail: "Its identifier is not a package's name." };
  const pinned = parsePackageSpec(runner, formatPackage(runner, identifier, version))?.version;
  if (!pinned) return { reason: 'unpinned', detail: `Its version is "${version}".` };

  const needed =
    found.packageArguments.find((each) => each.isRequired && !fixedWords(each)) ??
    found.runtimeArguments.find(changesWhatRuns);
  if (needed) {
    const label = needed.name ?? needed.valueHint ?? needed.value?.slice(0, 100);
    return { reason: 'required_argument', detail: label && `It needs ${label}.` };
  }
  const { templates, fields } = readInputs(
    found.environmentVariables.filter(
      ({ name }, index, all) =>
        isVariableName(name) && all.findIndex((each) => each.name === name) === index,
    ),
  );
  return {
    way: 'package',
    runner,
    package: formatPackage(runner, identifier, pinned),
    args: found.packageArguments.flatMap((each) => fixedWords(each) ?? []),
    env: templates,
    fields,
  };
}

/** @returns nothing for an argument that a person would have to give */
function fixedWords(each: Argument): string[] | undefined {
  const value = each.value ?? (each.isRequired ? each.default : undefined);
  if (!value || placeholdersIn(value).length > 0) return undefined;
  return each.type === 'named' && each.name ? [each.name, value] : [value];
}

/** Sluice starts the runner its own way, so only "yes, install it" can be dropped. */
function changesWhatRuns({ name, value, isRequired }: Argument): boolean {
  const words = [name, value].filter((word) => word && word !== '-y' && word !== '--yes');
  return words.length > 0 && Boolean(isRequired || value);
}
