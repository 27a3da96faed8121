import type { z } from 'zod';
import { toolResource } from '../../core/access/resources.ts';
import { parseJson } from '../../core/json/parse.ts';
import { type Json, objectOrEmpty, textOrNothing } from '../../core/json/value.ts';
import { isLaterChange } from '../../core/people/connectors.ts';
import type { Listing } from '../../core/tools/listing.ts';
import { approvalOf, stateOf, type Tool } from '../../core/tools/model.ts';
import { suggestionFor } from '../../core/tools/review.ts';
import type * as contract from '../contract/connectors.ts';

export function definitionOf(version: { definition?: string } | undefined): Json {
  return version?.definition === undefined ? null : parseJson(version.definition);
}

export function wordsOf(
  version: { definition?: string } | undefined,
): Pick<z.output<typeof contract.tool>, 'title' | 'description' | 'read_only' | 'destructive'> {
  const definition = objectOrEmpty(definitionOf(version));
  const annotations = objectOrEmpty(definition.annotations);
  return {
    title: textOrNothing(definition.title ?? annotations.title) ?? null,
    description: textOrNothing(definition.description) ?? null,
    read_only: annotations.readOnlyHint === true,
    destructive: annotations.destructiveHint === true,
  };
}

function factsOf({
  name,
  discovered,
  declaration,
}: Pick<Tool, 'name' | 'discovered' | 'declaration'>): z.output<typeof contract.toolFacts> {
  const version = discovered?.fault === undefined ? discovered : undefined;
  const kind = declaration ?? (version && suggestionFor(version));
  return {
    name,
    ...wordsOf(version ?? declaration),
    fault: discovered?.fault ?? null,
    classification: kind?.classification ?? null,
    action_type: kind?.actionType ?? null,
    approval: kind ? approvalOf(kind) : null,
  };
}

export function testedToolView(listing: Listing): z.output<typeof contract.testedTool> {
  const { discovered } = listing;
  return {
    ...factsOf(listing),
    hash: discovered.hash ?? null,
    ticked: discovered.fault === undefined && suggestionFor(discovered).ticked,
    definition: definitionOf(discovered),
  };
}

export function toolView(tool: Tool): z.output<typeof contract.tool> {
  return {
    ...factsOf(tool),
    resource: toolResource(tool.id),
    public_name: tool.publicName,
    state: stateOf(tool),
    needs_admin: isLaterChange(tool),
    is_new: tool.isNew ?? false,
    auto_execute: tool.declaration?.autoExecute ?? false,
    declared_hash: tool.declaration?.hash ?? null,
    discovered_hash: tool.discovered?.hash ?? null,
  };
}
