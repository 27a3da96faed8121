import type { z } from 'zod';
import type { ImportResult } from '../../core/import/apply.ts';
import { KEYS_LOOKED_FOR } from '../../core/import/locate.ts';
import type { Place } from '../../core/import/model.ts';
import type { Previewed, Proposal } from '../../core/import/preview.ts';
import { shown } from '../../core/import/template.ts';
import type * as contract from '../contract/import.ts';

export type EntryView = z.output<typeof contract.importEntry>;
export type ResultView = z.output<typeof contract.importResult>;

export function previewView(
  entries: Previewed[],
  offline: boolean,
): z.output<typeof contract.importPreview> {
  return {
    entries: entries.map(entryView),
    message: entries.length > 0 ? null : `The list of servers is empty. ${KEYS_LOOKED_FOR}`,
    offline,
  };
}

function entryView(entry: Previewed, id: number): EntryView {
  const { name, line, project = null, disabled } = entry;
  return {
    id,
    name,
    line,
    project,
    kind: 'skipped',
    reason: null,
    disabled,
    connector: null,
    existing: null,
    same_as: null,
    url: null,
    transport: null,
    headers: [],
    secret_headers: [],
    runner: null,
    package: null,
    version: null,
    wanted: null,
    latest_version: null,
    entry: null,
    args: [],
    env: [],
    fields: [],
    notes: [],
    ...(entry.target ? proposalView(entry) : { reason: entry.reason }),
  };
}

function proposalView(proposal: Proposal): Partial<EntryView> {
  const { target, template } = proposal;
  const named = (place: Place) =>
    template.texts
      .filter((text) => text.place === place)
      .map(({ name, isSecret }) => ({ name, secret: isSecret }));
  const common = {
    kind: target.kind,
    connector: proposal.connector,
    existing: proposal.existing ?? null,
    same_as: proposal.sameAs ?? null,
    fields: template.fields.map((field) => ({ ...field, description: field.description ?? null })),
    notes: proposal.notes,
  };
  if (target.kind === 'remote') {
    const headers = named('header');
    return {
      ...common,
      url: shown(template, 'url').join(''),
      transport: target.transport,
      headers,
      secret_headers: headers.filter(({ secret }) => secret).map(({ name }) => name),
    };
  }
  return {
    ...common,
    runner: target.runner,
    package: target.package.name,
    version: target.package.version,
    wanted: target.package.wanted ?? null,
    latest_version: proposal.latestVersion ?? null,
    entry: target.entry ?? null,
    args: shown(template, 'argument'),
    env: named('variable'),
  };
}

export function resultView(result: ImportResult): ResultView {
  return {
    id: result.id,
    name: result.name,
    status: result.status,
    connector: 'connector' in result ? result.connector : null,
    authorize_url: ('authorizeUrl' in result && result.authorizeUrl) || null,
    error: 'code' in result ? { code: result.code, message: result.message } : null,
  };
}
